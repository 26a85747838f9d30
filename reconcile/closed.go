package reconcile

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// reviewFailure gives an undelivered notice the automatic resend that a process without the setting left undone.
func (a *account) reviewFailure(ctx context.Context, read *lifecycle.Entry) error {
	return a.change(ctx, read, (*lifecycle.Entry).ReviewFailure)
}

// recheck looks an absent notice up again, whether the absence was proved or an operator declared it.
func (a *account) recheck(ctx context.Context, read *lifecycle.Entry) error {
	if !read.MayRecheck() || !read.PostedWith(a.finder.Gateway.Contract()) {
		return a.change(ctx, read, (*lifecycle.Entry).ScheduleRecheck)
	}
	found, err := a.search(ctx, read, false)
	switch {
	case err != nil:
		return err
	// A message with the same words that was created much later is not this notice's.
	case found.outcome == matched && (found.receipt.MatchedAt.IsZero() || read.DistanceTo(found.receipt.MatchedAt) < max(a.timing.Settle, time.Minute)):
		return a.adopt(ctx, read, found.receipt)
	}
	return a.change(ctx, read, (*lifecycle.Entry).ScheduleRecheck)
}
