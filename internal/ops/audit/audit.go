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
)

const batchSize = 500

// Options says what to audit.
type Options struct {
	Since time.Time
	// WholeLog reads as much of the account's history as it takes to see every queued message.
	WholeLog bool
	// Fix adopts receipts, and By names the operator in the history.
	Fix bool
	By  string
	// Assign maps message ids to notice ids, where the operator has resolved an Unclear finding.
	Assign map[string]string
	// SetAside holds message ids, or an earlier Report's SetAsideToken, that the operator found to be no notice's.
	SetAside []string
	// CanaryTo holds the shop's own numbers. A message to one that matches no notice is the canary's.
	CanaryTo []string
	// Progress, if set, is called after each batch.
	Progress func(Report)
}

type auditor struct {
	ledger   *ledger.Ledger
	gateway  gateway.Gateway
	contract gateway.Contract
	options  Options
	report   Report
	// senders are ours: the one that is set now, and those that the ledger has recorded lately.
	senders []gateway.Sender
	// suspects holds, by handset and message id, the unowned messages that match a notice.
	suspects map[string]map[string]gateway.Logged
	// unmatched holds our senders' messages that match no notice, set aside or not.
	unmatched []Unmatched
	// named holds the messages that Options.SetAside names, and whether the log has shown each one unowned.
	named map[string]bool
}

// Run keeps only our senders' unowned messages, so its memory does not grow with the log.
// It judges none until it has read them all, because the log's order could mislead it about twins.
// With an error comes what was found and fixed before it.
func Run(ctx context.Context, store *ledger.Ledger, from gateway.Gateway, options Options) (Report, error) {
	// A report prints whole seconds, and the time that it prints must give the same window.
	options.Since = options.Since.Truncate(time.Second)
	a := &auditor{
		ledger: store, gateway: from, contract: from.Contract(), options: options,
		report:   Report{Since: options.Since.UTC(), Findings: []Finding{}, Unexplained: []Unmatched{}},
		suspects: map[string]map[string]gateway.Logged{}, named: namedMessages(options.SetAside),
	}
	if err := a.read(ctx); err != nil {
		return a.report, fmt.Errorf("the audit stopped after %d messages, and changed nothing: %w", a.report.Messages, err)
	}
	if err := a.conclude(ctx); err != nil {
		return a.report, fmt.Errorf("the audit stopped part of the way; it is safe to run again: %w", err)
	}
	return a.report, nil
}

// read sifts the log, and changes nothing.
func (a *auditor) read(ctx context.Context) error {
	// A restored ledger's last posts are from before the window.
	recorded, err := a.ledger.SendersSince(ctx, a.contract, a.options.Since.Add(-24*time.Hour))
	if err != nil {
		return err
	}
	a.senders = append([]gateway.Sender{a.contract.Sender}, recorded...)

	var batch []gateway.Logged
	complete, err := a.readLog(ctx, func(message gateway.Logged) error {
		if batch = append(batch, message); len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return a.sift(ctx, full)
	})
	if err != nil {
		return err
	}
	a.report.QueueUnseen = !complete
	if err := a.sift(ctx, batch); err != nil {
		return err
	}
	if a.report.Purged, err = a.isPurged(ctx); err != nil {
		return err
	}
	return a.checkNamed()
}

// conclude judges what read kept, and stores the results.
func (a *auditor) conclude(ctx context.Context) error {
	for handsets := range slices.Chunk(slices.Sorted(maps.Keys(a.suspects)), batchSize) {
		if err := a.decide(ctx, handsets); err != nil {
			return err
		}
		a.progress()
	}
	if err := a.explainUnmatched(ctx); err != nil {
		return err
	}
	return a.checkAssignments(ctx)
}

func (a *auditor) progress() {
	if a.options.Progress != nil {
		a.options.Progress(a.report)
	}
}
