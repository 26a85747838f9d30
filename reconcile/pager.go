package reconcile

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lookup"
)

// pager is a process's reading of one account's log by the page, for one purpose.
type pager struct {
	budget lookup.Budget
	// turn keeps passes that overlap from reading the same pages, or reading singly what a page is about to show.
	turn chan struct{}

	// Only the pass that holds the turn uses the fields below.

	// failures counts the scans in a row that failed.
	failures int
	// sampled is set once a message has been left to a single read, or a page has been tried.
	sampled bool
	// allSenders is set while pages are read for the whole account, and not for our sender alone.
	allSenders bool
}

func newPager() *pager { return &pager{turn: make(chan struct{}, 1)} }

// inTurn calls read once no other pass is reading, and reports whether that came before time was up.
func (p *pager) inTurn(ctx context.Context, until time.Time, read func() error) (bool, error) {
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
		return true, read()
	case <-waiting.Done():
		return false, nil
	}
}

// scan reads pages at the pace of the single reads that they replace, and returns how far back it came.
// It stops reading once reading ends, and fails only if the ledger does.
func (a *account) scan(ctx, reading context.Context, pages *pager, pace *lookup.Pacer, scan lookup.Scan) (reached time.Time, ledgerErr error) {
	if !pace.Acquire(reading) {
		return time.Now(), nil
	}
	take := scan.Take
	scan.Take = func(_ context.Context, page []gateway.Logged) (saved int, _ error) {
		saved, ledgerErr = take(ctx, page)
		return saved, ledgerErr
	}
	reached, unread := a.finder.Scan(reading, scan)
	if ledgerErr != nil {
		unread = nil
	}
	if pages.failures++; unread == nil {
		pages.failures = 0
	}
	if pace.Release(unread) && reading.Err() == nil {
		a.Log.Warn("a page of the gateway's log could not be read", zap.Error(unread))
	}
	return reached, ledgerErr
}

// afterPages gives the single reads some time of their own, however long the pages took.
func (a *account) afterPages(until time.Time) time.Time {
	if least := time.Now().Add(min(a.timing.ReconcileEvery, maxPass) / 2); least.After(until) {
		return least
	}
	return until
}
