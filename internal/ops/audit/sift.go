package audit

import (
	"context"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lookup"
)

// sift counts the messages that need no judgement, and keeps the others.
func (a *auditor) sift(ctx context.Context, on *lookup.Account, batch []gateway.Logged) error {
	unowned, err := a.Sift(ctx, on, batch)
	if err != nil {
		return err
	}
	ids := make([]string, len(unowned))
	for i, message := range unowned {
		ids[i] = message.Receipt.MessageID
	}
	asides, err := a.sql.asides(ctx, ids)
	if err != nil {
		return err
	}
	for _, message := range unowned {
		id, handset := message.Receipt.MessageID, a.Handset(message.To)
		_, named := a.named[id]
		if named {
			a.named[id] = true
		}
		switch {
		case !message.Ours:
			a.report.Unmatched++
			a.report.OtherSenders++
		// Assigning a message to a notice overrides an earlier decision to set it aside.
		case named, asides[id] == asideByName && a.options.Assign[id] == "":
			a.keepUnmatched(message.Logged)
		case len(message.Fitting) > 0:
			if a.suspects[handset] == nil {
				a.suspects[handset] = map[string]gateway.Logged{}
			}
			a.suspects[handset][id], a.logs[id] = message.Logged, on
		case message.Redacted && (handset == "" || len(message.Notices) > 0):
			a.report.Redacted++
		default:
			a.keepUnmatched(message.Logged)
		}
	}
	a.report.Messages += len(batch)
	a.report.Owned += len(batch) - len(unowned)
	a.progress()
	return nil
}

func (a *auditor) keepUnmatched(message gateway.Logged) {
	if a.ToCanary(message) {
		a.report.Owned++
		return
	}
	a.report.Unmatched++
	a.unmatched = append(a.unmatched, Unmatched{MessageID: message.Receipt.MessageID, To: message.To, CreatedAt: message.CreatedAt.UTC()})
}
