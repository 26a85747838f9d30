package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/worklist"
)

// matchBatch bounds the notices in doubt that one scan holds in memory.
const matchBatch = 5000

// decideDoubts settles what it can from pages of the log, and gives each notice that is left its own lookup.
func (a *account) decideDoubts(ctx context.Context, until time.Time) error {
	hadTurn, err := a.matchPages.inTurn(ctx, until, func() error { return a.matchByPage(ctx) })
	if !hadTurn {
		return nil
	}
	lookUp := func(reader *account, ctx context.Context, read *lifecycle.Entry) error {
		a.matchPages.budget.ReadSingly()
		return reader.decide(ctx, read)
	}
	return errors.Join(err, a.visitClaimed(ctx, a.afterPages(until), a.lookups, lookUp, func(limit int, lease time.Duration) ([]*lifecycle.Entry, error) {
		return worklist.Of(a.Ledger).ClaimUnconfirmed(ctx, a.claims, limit, lease)
	}))
}

func (a *account) matchByPage(ctx context.Context) error {
	inDoubt, err := worklist.Of(a.Ledger).DueUnconfirmed(ctx, a.claims, matchBatch)
	matcher := a.finder.NewMatcher(&a.matchPages.budget, inDoubt)
	if err != nil || !a.finder.Worth(matcher.Scan) {
		return err
	}
	// Lookups wait for the scan, so it may take no longer than one of them.
	scanning, cancel := context.WithTimeout(ctx, a.timing.LookupTimeout())
	defer cancel()
	reached, err := a.scan(ctx, scanning, a.matchPages, a.lookups, matcher.Scan)
	if err != nil {
		return err
	}
	matches, err := matcher.Matches(ctx, reached)
	if err != nil {
		return err
	}
	writes := groupOf(repairConcurrency)
	for _, match := range matches {
		writes.Go(func() error { return a.adopt(ctx, match.Read, match.Receipt) })
	}
	return writes.Wait()
}
