package reconcile

import (
	"context"
	"time"

	"go.uber.org/zap"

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
func (a *account) scan(ctx context.Context, pages *pager, pace *pacer, scan lookup.Scan) (reached time.Time) {
	if !pace.acquire(ctx) {
		return time.Now()
	}
	reached, err := a.finder.Scan(ctx, scan)
	if pages.failures++; err == nil {
		pages.failures = 0
	}
	if pace.release(err) && ctx.Err() == nil {
		a.Log.Warn("a page of the gateway's log could not be read", zap.Error(err))
	}
	return reached
}

// afterPages gives the single reads some time of their own, however long the pages took.
func (a *account) afterPages(until time.Time) time.Time {
	if least := time.Now().Add(min(a.timing.ReconcileEvery, maxPass) / 2); least.After(until) {
		return least
	}
	return until
}
