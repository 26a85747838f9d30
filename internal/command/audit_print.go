package command

import (
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/ops/audit"
)

func printAudit(p *page, found audit.Report) {
	printFindings(p, found.Findings)
	printUnexplained(p, found.Unexplained)
	if len(found.Accounts) > 1 {
		p.row("ACCOUNT OF", "GATEWAY", "MESSAGES", "NOTE")
		for _, account := range found.Accounts {
			p.row(strings.Join(account.Routes, ", "), account.Gateway, number(account.Messages), accountNote(account))
		}
		p.row()
	}
	p.row("Messages since "+stamp(&found.Since), number(found.Messages))
	p.row("  known to the ledger", number(found.Owned))
	p.row("  matching no notice", number(found.Unmatched))
	p.row("    from other senders", number(found.OtherSenders))
	p.row("    set aside", number(found.SetAside))
	p.row("    ours, and unexplained", number(len(found.Unexplained)))
	p.row("  redacted, so not judged", number(found.Redacted))
	p.row("  findings fixed", number(found.Fixed))
	p.row("  findings that remain", number(found.Remaining()))
	if found.QueueUnseen {
		p.row()
		p.row("The read stopped at --since, so messages that still wait in the gateway's queue may be missing.")
	}
	if found.Purged {
		p.row()
		p.row("Messages that the ledger knows from this time are gone from the gateway's log, so others may be too.")
	}
}

func accountNote(account audit.AccountReport) string {
	switch {
	case account.Error != "":
		return "could not be read"
	case account.Purged:
		return "its log was purged"
	case account.QueueUnseen:
		return "its queue may be unseen"
	}
	return ""
}

func printFindings(p *page, findings []audit.Finding) {
	if len(findings) == 0 {
		return
	}
	// What needs a person comes first.
	findings = slices.Concat(
		slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool { return f.Fixed }),
		slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool { return !f.Fixed }))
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

// printUnexplained leaves none out, because the token that sets them aside stands for what the operator saw.
func printUnexplained(p *page, messages []audit.Unmatched) {
	if len(messages) == 0 {
		return
	}
	p.row("UNEXPLAINED MESSAGE", "TO", "MADE")
	for _, message := range messages {
		p.row(message.MessageID, message.To, stamp(&message.CreatedAt))
	}
	p.row()
}
