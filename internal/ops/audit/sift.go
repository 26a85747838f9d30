package audit

import (
	"context"
	"regexp"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

var e164 = regexp.MustCompile(`^\+\d+$`)

// sift counts the messages that need no judgement, and keeps the others.
func (a *auditor) sift(ctx context.Context, on *account, batch []gateway.Logged) error {
	unowned, err := a.withoutOwned(ctx, batch)
	if err != nil {
		return err
	}
	asides, err := a.sql.asides(ctx, messageIDs(unowned))
	if err != nil {
		return err
	}
	byHandset, err := a.recipientsOf(ctx, unowned)
	if err != nil {
		return err
	}
	for _, message := range unowned {
		id, handset := message.Receipt.MessageID, a.handset(message.To)
		notices := byHandset[handset]
		_, named := a.named[id]
		if named {
			a.named[id] = true
		}
		switch {
		// A key is proof, whatever the sender.
		case len(on.sendersOf(message.Sender)) == 0 && !slices.ContainsFunc(notices, func(e *lifecycle.Entry) bool { return carriesKey(message, e) }):
			a.report.Unmatched++
			a.report.OtherSenders++
		// An assignment takes back an earlier word.
		case named, asides[id] == asideByName && a.options.Assign[id] == "":
			a.keepUnmatched(message)
		case slices.ContainsFunc(notices, func(e *lifecycle.Entry) bool { return on.fits(message, e) }):
			if a.suspects[handset] == nil {
				a.suspects[handset] = map[string]gateway.Logged{}
			}
			a.suspects[handset][id], a.logs[id] = message, on
		case message.Redacted && (handset == "" || len(notices) > 0):
			a.report.Redacted++
		default:
			a.keepUnmatched(message)
		}
	}
	a.report.Messages += len(batch)
	a.progress()
	return nil
}

func (a *auditor) keepUnmatched(message gateway.Logged) {
	// A restore also loses the ledger's record of the canary's messages.
	if slices.ContainsFunc(a.options.CanaryTo, func(to string) bool { return a.handset(to) == a.handset(message.To) }) {
		a.report.Owned++
		return
	}
	a.report.Unmatched++
	a.unmatched = append(a.unmatched, Unmatched{MessageID: message.Receipt.MessageID, To: message.To, CreatedAt: message.CreatedAt.UTC()})
}

func (a *auditor) withoutOwned(ctx context.Context, messages []gateway.Logged) ([]gateway.Logged, error) {
	owners, err := a.ledger.Owners(ctx, messageIDs(messages))
	if err != nil {
		return nil, err
	}
	unowned := slices.DeleteFunc(slices.Clone(messages), func(m gateway.Logged) bool { return owners[m.Receipt.MessageID] != "" })
	a.report.Owned += len(messages) - len(unowned)
	return unowned, nil
}

func messageIDs(messages []gateway.Logged) []string {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.Receipt.MessageID
	}
	return ids
}

// recipientsOf reads, by handset, the notices to any form of the messages' numbers.
func (a *auditor) recipientsOf(ctx context.Context, messages []gateway.Logged) (map[string][]*lifecycle.Entry, error) {
	var numbers []string
	for _, message := range messages {
		if handset := a.handset(message.To); handset != "" {
			numbers = append(numbers, slices.Concat(a.numbers.Forms(handset), a.numbers.Forms(message.To))...)
		}
	}
	entries, err := a.ledger.ToRecipients(ctx, numbers)
	byHandset := map[string][]*lifecycle.Entry{}
	for _, entry := range entries {
		// A mail keeps the number and the text of the notice that it follows, but no gateway's message is its own.
		if handset := a.handset(entry.To); entry.Traits().HasLog {
			byHandset[handset] = append(byHandset[handset], entry)
		}
	}
	return byHandset, err
}

// handset is the same for each form in which the ledger or the gateway may hold a number. It is empty for a masked one.
func (a *auditor) handset(number string) string {
	if !e164.MatchString(number) {
		return ""
	}
	// The ledger may hold a number that the doors would refuse today. It then stands as it is.
	if parsed, err := notice.ParsePhone(number, ""); err == nil {
		number = parsed
	}
	return slices.Min(a.numbers.Forms(number))
}
