package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ops/audit"
)

func auditCommand(env environment) *cobra.Command {
	options := audit.Options{By: operatorName()}
	cmd := addJSONFlag(&cobra.Command{
		Use:   "audit --since TIME [--fix]",
		Short: "Hold the ledger against the gateway's own log",
		Long: `Read the gateway's log, and report each message that the ledger should know and
does not: duplicates, wrong "absent"s, and messages for notices that are pending,
in doubt or not sent. --fix adopts those receipts, so that nothing is sent again.

It exits non-zero while findings remain, or if redaction or a rewritten number keeps
it from judging. It cannot see what the gateway has not listed yet, so after a restore
first check that the gateway's log shows the last texts that went out.`,
		Example: `  sendonce audit --since 24h

  # After restoring a backup, and before serve starts:
  sendonce pause
  sendonce send everything-since-the-backup.jsonl
  sendonce audit --since 2026-03-01T02:00:00Z --fix && sendonce resume`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case options.Since.IsZero():
				return errors.New("--since is required, such as --since 24h")
			case options.Since.After(time.Now()):
				return errors.New("--since is in the future, so nothing would be audited")
			}
			return nil
		},
		RunE: env.withGateway(func(cmd *cobra.Command, _ []string, on installation) error {
			show := progress(cmd)
			options.Progress = func(r audit.Report) {
				show(fmt.Sprintf("read %s, %s so far", counted(r.Messages, "message"), counted(len(r.Findings), "finding")))
			}
			found, err := audit.Run(cmd.Context(), on.ledger, on.gateway, options)
			if err != nil {
				return err
			}
			if err := report(cmd, found, func(p *page) { printAudit(p, found) }); err != nil {
				return err
			}
			return auditOutcome(found, options.Fix)
		}),
	})
	cmd.Flags().Func("since", "audit the messages made since this `time`: "+timeForms, func(typed string) (err error) {
		options.Since, err = parseTime(typed, time.Now())
		return err
	})
	cmd.Flags().BoolVar(&options.Fix, "fix", false, "adopt the receipts")
	cmd.Flags().StringToStringVar(&options.Assign, "assign", nil, "settle an unclear finding, as `MESSAGE=NOTICE`; repeatable")
	cmd.Flags().Lookup("assign").DefValue = ""
	return cmd
}

func printAudit(p *page, found audit.Report) {
	// What needs a person comes first.
	findings := slices.Concat(
		slices.DeleteFunc(slices.Clone(found.Findings), func(f audit.Finding) bool { return f.Fixed }),
		slices.DeleteFunc(slices.Clone(found.Findings), func(f audit.Finding) bool { return !f.Fixed }))
	if len(findings) > 0 {
		p.row("FINDING", "NOTICE", "MESSAGE", "MADE", "NOTE")
		for i, f := range findings {
			if f.Fixed && i >= shownRows {
				p.row("… and " + number(len(findings)-i) + " more adopted; --json lists all.")
				break
			}
			if f.Fixed {
				f.Detail = "adopted"
			}
			p.row(string(f.Kind), f.NoticeID, f.MessageID, stamp(&f.CreatedAt), f.Detail)
		}
		p.row()
	}
	p.row("Messages since "+stamp(&found.Since), number(found.Messages))
	p.row("  known to the ledger", number(found.Owned))
	p.row("  matching no notice", number(found.Unmatched))
	p.row("  redacted, so not judged", number(found.Redacted))
	p.row("  findings fixed", number(found.Fixed))
	p.row("  findings that remain", number(found.Remaining()))
	if found.Unmatched > 0 {
		p.row()
		p.row("A message that matches no notice is another sender's or, after a restore, that of a notice")
		p.row("which has not been offered again. Offer it while paused, and audit again.")
	}
	if found.Rewritten > 0 {
		p.row(number(found.Rewritten) + " of them went to countries whose numbers the gateway may rewrite; check those by hand.")
	}
}

func auditOutcome(found audit.Report, fixing bool) error {
	remains := func(is func(audit.Kind) bool) bool {
		return slices.ContainsFunc(found.Findings, func(f audit.Finding) bool { return !f.Fixed && is(f.Kind) })
	}
	var problems []error
	if found.Remaining() > 0 {
		problems = append(problems, errors.New(counted(found.Remaining(), "finding")+" left"))
	}
	if !fixing && remains(func(k audit.Kind) bool { return k != audit.Duplicate && k != audit.Unclear }) {
		problems = append(problems, errors.New("--fix adopts the receipts"))
	}
	if remains(func(k audit.Kind) bool { return k == audit.Unclear }) {
		problems = append(problems, errors.New("read each unclear message at the gateway, then add --fix --assign MESSAGE=NOTICE"))
	}
	if found.Redacted > 0 {
		problems = append(problems, errors.New("redaction keeps the audit from judging "+counted(found.Redacted, "message")+
			", so a pending notice may have been sent already"))
	}
	if fixing && found.Rewritten > 0 {
		problems = append(problems, errors.New("the gateway may have rewritten the numbers of "+counted(found.Rewritten, "message")+
			", so a pending notice may have been sent already"))
	}
	return errors.Join(problems...)
}
