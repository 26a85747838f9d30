// Package audit holds the ledger against the gateway's own log, and adopts the receipts
// that the ledger lacks. It is the way back from a restored backup.
package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const batchSize = 500

// Options says what to audit.
type Options struct {
	Since time.Time
	// Fix adopts receipts, and By names the operator in the history.
	Fix bool
	By  string
	// Assign maps message ids to notice ids, where the operator has settled an Unclear finding.
	Assign map[string]string
	// Progress, if set, is called after each batch.
	Progress func(Report)
}

// Kind says what is wrong.
type Kind string

// The kinds of finding. Each is about a message that no notice owns.
const (
	Duplicate   Kind = "duplicate"    // Its notice has another message.
	WrongAbsent Kind = "wrong_absent" // Its notice was closed as absent.
	Pending     Kind = "pending"      // Its notice is about to be sent again.
	InDoubt     Kind = "in_doubt"     // Its notice waits for this receipt.
	NotSent     Kind = "not_sent"     // Its notice is not_sent for another reason.
	Unclear     Kind = "unclear"      // Only a person can tell whose it is.
)

// Finding is a message that the ledger should know and does not.
type Finding struct {
	Kind      Kind      `json:"kind"`
	NoticeID  string    `json:"notice_id"`
	MessageID string    `json:"message_id"`
	CreatedAt time.Time `json:"created_at"`
	Detail    string    `json:"detail,omitempty"`
	Fixed     bool      `json:"fixed"`
}

// Report is what an audit saw.
type Report struct {
	Since    time.Time `json:"since"`
	Messages int       `json:"messages"`
	// Owned messages belonged to a notice already. Unmatched ones match no notice.
	Owned     int `json:"owned"`
	Unmatched int `json:"unmatched"`
	// Rewritten counts the unmatched messages to countries whose numbers the gateway may log in another form.
	Rewritten int `json:"rewritten"`
	// Redacted messages could be any notice's, because the log hides their text or number.
	Redacted int       `json:"redacted"`
	Findings []Finding `json:"findings"`
	Fixed    int       `json:"fixed"`
}

// Remaining counts the findings that were not fixed.
func (r Report) Remaining() int { return len(r.Findings) - r.Fixed }

type auditor struct {
	ledger   *ledger.Ledger
	contract gateway.Contract
	options  Options
	report   Report
	// suspects holds, by phone and message id, the unowned messages that match a notice.
	suspects map[string]map[string]gateway.Logged
}

// Run keeps only the messages that may become findings, so its memory does not grow with the log.
// It judges none until it has read them all, because the log's order could mislead it about twins.
// With an error comes what was found and fixed before it.
func Run(ctx context.Context, store *ledger.Ledger, from gateway.Gateway, options Options) (Report, error) {
	a := &auditor{
		ledger: store, contract: from.Contract(), options: options,
		report:   Report{Since: options.Since.UTC(), Findings: []Finding{}},
		suspects: map[string]map[string]gateway.Logged{},
	}
	var batch []gateway.Logged
	err := from.Log(ctx, options.Since, func(message gateway.Logged) error {
		if batch = append(batch, message); len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return a.sift(ctx, full)
	})
	if err == nil {
		err = a.sift(ctx, batch)
	}
	if err != nil {
		return a.report, fmt.Errorf("the audit stopped after %d messages, and changed nothing: %w", a.report.Messages, err)
	}
	for phones := range slices.Chunk(slices.Sorted(maps.Keys(a.suspects)), batchSize) {
		if err := a.settle(ctx, phones); err != nil {
			return a.report, fmt.Errorf("the audit stopped part of the way; it is safe to run again: %w", err)
		}
		a.progress()
	}
	return a.report, nil
}

func (a *auditor) progress() {
	if a.options.Progress != nil {
		a.options.Progress(a.report)
	}
}

// sift counts the messages that need no judgement, and keeps the others.
func (a *auditor) sift(ctx context.Context, batch []gateway.Logged) error {
	unowned, err := a.withoutOwned(ctx, batch)
	if err != nil {
		return err
	}
	var phones []string
	for i := range unowned {
		// The ledger's form of a number can differ from the gateway's. A masked one becomes empty.
		unowned[i].To, _ = notice.ParsePhone(unowned[i].To, "")
		phones = append(phones, unowned[i].To)
	}
	entries, err := a.ledger.ToRecipients(ctx, phones)
	if err != nil {
		return err
	}
	byPhone := map[string][]*ledger.Entry{}
	for _, entry := range entries {
		byPhone[entry.To] = append(byPhone[entry.To], entry)
	}
	for _, message := range unowned {
		notices := byPhone[message.To]
		switch {
		case slices.ContainsFunc(notices, func(e *ledger.Entry) bool { return matches(message, e) }):
			if a.suspects[message.To] == nil {
				a.suspects[message.To] = map[string]gateway.Logged{}
			}
			a.suspects[message.To][message.Receipt.MessageID] = message
		case message.Redacted && (message.To == "" || len(notices) > 0):
			a.report.Redacted++
		default:
			a.report.Unmatched++
			if a.contract.ControlPrefix(message.To) != "+" {
				a.report.Rewritten++
			}
		}
	}
	a.report.Messages += len(batch)
	a.progress()
	return nil
}

func (a *auditor) withoutOwned(ctx context.Context, messages []gateway.Logged) ([]gateway.Logged, error) {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.Receipt.MessageID
	}
	owners, err := a.ledger.Owners(ctx, ids)
	if err != nil {
		return nil, err
	}
	unowned := slices.DeleteFunc(slices.Clone(messages), func(m gateway.Logged) bool { return owners[m.Receipt.MessageID] != "" })
	a.report.Owned += len(messages) - len(unowned)
	return unowned, nil
}
