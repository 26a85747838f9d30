package reconcile

import (
	"context"
	"errors"
	"time"
)

// countBatch is small enough that a callback for one of its notices hardly waits.
const countBatch = 1000

// tendBill counts the messages that an earlier build stored, and keeps the bill short.
func (r *reconciler) tendBill(ctx context.Context, until time.Time) error {
	return errors.Join(r.countEarlier(ctx, until), r.Ledger.CompactBill(ctx))
}

// countEarlier rests for as long as it works, so that an upgrade with years of notices leaves the database to the shop.
func (r *reconciler) countEarlier(ctx context.Context, until time.Time) error {
	for {
		began := time.Now()
		counted, err := r.Ledger.CountEarlier(ctx, countBatch)
		rest := time.Since(began)
		if err != nil || counted < countBatch/2 || time.Now().Add(rest).After(until) {
			return err
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
