// Package audit compares the ledger with the gateways' own logs, and adopts the receipts
// that the ledger lacks.
package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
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
	lookup.Sieve
	sql     queries
	options Options
	report  Report
	// logs holds, by message id, the account of each suspect.
	logs map[string]*lookup.Account
	// suspects holds, by handset and message id, the unowned messages that match a notice.
	suspects map[string]map[string]gateway.Logged
	// unmatched holds our senders' messages that match no notice, set aside or not.
	unmatched []Unmatched
	// named holds the messages that Options.SetAside names, and whether the log has shown each one unowned.
	named map[string]bool
}

// Run keeps only our senders' unowned messages, so its memory does not grow with the log.
// It judges none until it has read every account, because the order of reading could mislead it about twins.
// An account that cannot be read is in the report with its error, and the others are judged all the same.
// With an error comes what was found and fixed before it.
func Run(ctx context.Context, store *ledger.Ledger, routes routing.Table, options Options) (Report, error) {
	// A report prints whole seconds, and the time that it prints must give the same window.
	options.Since = options.Since.Truncate(time.Second)
	a := &auditor{
		Sieve: lookup.NewSieve(store, routes, options.CanaryTo), sql: queries{store.Pool()}, options: options,
		report:   Report{Since: options.Since.UTC(), Findings: []Finding{}, Unexplained: []Unmatched{}},
		suspects: map[string]map[string]gateway.Logged{}, logs: map[string]*lookup.Account{}, named: namedMessages(options.SetAside),
	}
	if err := a.readAll(ctx); err != nil {
		return a.report, fmt.Errorf("the audit stopped after %d messages, and changed nothing: %w", a.report.Messages, err)
	}
	if err := a.conclude(ctx); err != nil {
		return a.report, fmt.Errorf("the audit stopped part of the way; it is safe to run again: %w", err)
	}
	return a.report, nil
}

// readAll fails only if no account can be read, or the operator has named a message that none shows.
func (a *auditor) readAll(ctx context.Context) error {
	var failures []error
	for _, on := range lookup.AccountsOf(ctx, a.Routes) {
		read := AccountReport{Gateway: on.Routes.Gateway().Contract().Name, Routes: routing.Names(on.Routes)}
		messages, unmatched := a.report.Messages, len(a.unmatched)
		if err := a.read(ctx, on, &read); err != nil {
			if read.Error = err.Error(); !a.Routes.OnlyDefault() {
				err = fmt.Errorf("%s: %w", read, err)
			}
			failures = append(failures, err)
			// Part of a log could mislead the judgement.
			a.unmatched = a.unmatched[:unmatched]
			for _, suspects := range a.suspects {
				maps.DeleteFunc(suspects, func(id string, _ gateway.Logged) bool { return a.logs[id] == on })
			}
		}
		read.Messages = a.report.Messages - messages
		a.report.QueueUnseen, a.report.Purged = a.report.QueueUnseen || read.QueueUnseen, a.report.Purged || read.Purged
		a.report.Accounts = append(a.report.Accounts, read)
	}
	if unknown := a.checkNamed(); len(failures) == len(a.report.Accounts) {
		return errors.Join(failures...)
	} else if unknown != nil {
		return errors.Join(append(failures, unknown)...)
	}
	return nil
}

// read sifts one account's log, and changes nothing.
func (a *auditor) read(ctx context.Context, on *lookup.Account, read *AccountReport) error {
	if err := a.LearnSenders(ctx, on, a.options.Since); err != nil {
		return err
	}
	var batch []gateway.Logged
	complete, err := a.readLog(ctx, on.Routes.Gateway(), func(message gateway.Logged) error {
		if batch = append(batch, message); len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return a.sift(ctx, on, full)
	})
	if err != nil {
		return err
	}
	read.QueueUnseen = !complete
	if err := a.sift(ctx, on, batch); err != nil {
		return err
	}
	read.Purged, err = a.isPurged(ctx, on.Routes.Gateway())
	return err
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
