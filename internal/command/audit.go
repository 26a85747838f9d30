package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ops/audit"
	"github.com/sendonce/sendonce/internal/parse"
)

func auditCommand(env environment, own gateway.Gateway) *cobra.Command {
	options := audit.Options{By: operatorName()}
	var queueEmpty bool
	cmd := addJSONFlag(&cobra.Command{
		Use:   "audit --since TIME [--fix]",
		Short: "Compare sendonce's records with the gateway's own log",
		Long: `Read each account's log, and report each message that the ledger should know and
does not: duplicates, wrong "absent"s, and messages for notices that are pending,
in doubt or not sent. --fix adopts those receipts, so that nothing is sent again.
A customer who is found to have had two texts pages, even without --fix.

It exits non-zero while findings remain, while a message from our sender matches no
notice and has not been set aside, if redaction keeps it from judging, or if an account
cannot be read. With --fix it also does if the log was purged, or if a message in
Twilio's queue could be out of sight.

It cannot see mail, or what the gateway has not listed yet. A restored backup needs
no audit: see "sendonce resume --help".`,
		Example: `  sendonce audit --since 24h
  sendonce audit --since 2026-03-01T02:00:00Z --fix`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case options.Since.IsZero():
				return errors.New("--since is required, such as --since 24h")
			case options.Since.After(time.Now()):
				return errors.New("--since is in the future, so nothing would be audited")
			case queueEmpty && (!options.Fix || options.WholeLog):
				return errors.New("--queue-empty has a use only with --fix, and without --whole-log")
			}
			for i, word := range options.SetAside {
				options.SetAside[i] = strings.TrimSpace(word)
			}
			for message, id := range options.Assign {
				if message == "" || id == "" {
					return errors.New("--assign takes MESSAGE=NOTICE, and neither may be empty")
				}
			}
			return nil
		},
		RunE: env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
			routes, err := env.routes(own)
			if err != nil {
				return err
			}
			options.CanaryTo = on.settings.CanaryTo
			show := progress(cmd)
			options.Progress = func(r audit.Report) {
				show(fmt.Sprintf("read %s, %s so far", counted(r.Messages, "message"), counted(len(r.Findings), "finding")))
			}
			found, err := audit.Run(cmd.Context(), on.ledger, routes, options)
			if err != nil {
				return err
			}
			if err := answer(cmd, found, func(p *page) { printAudit(p, found) }); err != nil {
				return err
			}
			problems := auditProblems(found, options.Fix)
			if options.Fix {
				problems = append(problems, auditBlindSpots(found, queueEmpty)...)
			}
			return errors.Join(problems...)
		}),
	})
	flags := cmd.Flags()
	flags.Func("since", "audit the messages made since this `time`: "+timeForms, func(typed string) (err error) {
		options.Since, err = parse.Flags.Time(typed, time.Now())
		return err
	})
	flags.BoolVar(&options.Fix, "fix", false, "adopt the receipts")
	flags.StringToStringVar(&options.Assign, "assign", nil, "resolve an unclear finding, as `MESSAGE=NOTICE`; repeatable")
	flags.Lookup("assign").DefValue = ""
	flags.StringSliceVar(&options.SetAside, "set-aside", nil,
		"remember that a `message` is no notice's: its id, or the token that an audit printed for all the unmatched; repeatable")
	flags.BoolVar(&options.WholeLog, "whole-log", false, "read as much of Twilio's history as it takes to see every queued message")
	flags.BoolVar(&queueEmpty, "queue-empty", false, "give your word that Twilio's queue holds none of our messages")
	return cmd
}

// auditProblems returns the problems that make an audit fail, with or without --fix.
func auditProblems(found audit.Report, fixing bool) (problems []error) {
	remains := func(is func(audit.Kind) bool) bool {
		return slices.ContainsFunc(found.Findings, func(f audit.Finding) bool { return !f.Fixed && is(f.Kind) })
	}
	add := func(applies bool, problem string) {
		if applies {
			problems = append(problems, errors.New(problem))
		}
	}
	for _, account := range found.Accounts {
		add(account.Error != "", account.String()+" was not audited: "+account.Error)
	}
	add(found.Remaining() > 0, counted(found.Remaining(), "finding")+" left")
	add(!fixing && remains(func(k audit.Kind) bool { return k != audit.Duplicate && k != audit.Unclear }), "--fix adopts the receipts")
	add(remains(func(k audit.Kind) bool { return k == audit.Unclear }),
		"read each unclear message at the gateway, then add --fix --assign MESSAGE=NOTICE, or --set-aside MESSAGE")
	add(remains(func(k audit.Kind) bool { return k == audit.Duplicate }), "once a duplicate is dealt with, add --set-aside MESSAGE")
	add(len(found.Unassigned) > 0, "--assign had no effect on "+strings.Join(found.Unassigned, ", ")+
		": the message must be our sender's, unowned, made since --since, and match the notice's number, text and brand")
	add(found.StaleToken, "the token of --set-aside was refused: the unmatched messages are no longer the ones that it was printed for")
	add(len(found.Unexplained) > 0, "no notice matches "+counted(len(found.Unexplained), "message")+" from our sender. "+
		"If the database has forgotten their notices, see docs/operate/restore.md. "+
		"If none is a notice's, audit again with --since "+stamp(&found.Since)+" --set-aside "+found.SetAsideToken)
	add(found.Redacted > 0, "redaction keeps the audit from judging "+counted(found.Redacted, "message")+", so a pending notice may have been sent already")
	return problems
}

// auditBlindSpots returns what the audit could not see. These fail only --fix, whose success means that the ledger lacks no message.
func auditBlindSpots(found audit.Report, queueEmpty bool) (problems []error) {
	if found.QueueUnseen && !queueEmpty {
		problems = append(problems, errors.New("a message that still waits in the gateway's queue may be listed behind the account's older history, "+
			"and its notice would be sent again. Add --whole-log to read on or, if the gateway's console shows an empty queue, --queue-empty"))
	}
	if found.Purged {
		problems = append(problems, errors.New("the gateway's log has been purged since --since, so a pending notice may have been sent already"))
	}
	return problems
}
