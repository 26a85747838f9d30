package reconcile

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/internal/home"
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
	if err != nil {
		return err
	}
	if found.outcome == matched {
		if own, err := a.isOwn(ctx, read, found.receipt.MatchedAt); err != nil {
			return err
		} else if own {
			return a.adopt(ctx, read, found.receipt)
		}
	}
	return a.change(ctx, read, (*lifecycle.Entry).ScheduleRecheck)
}

// isOwn reports whether an absent notice may take a message with its words that was created at that time. A match by key has no time.
func (a *account) isOwn(ctx context.Context, read *lifecycle.Entry, createdAt time.Time) (bool, error) {
	switch distance := read.DistanceTo(createdAt); {
	case createdAt.IsZero() || distance < a.timing.Settle/2:
		return true, nil
	case distance >= max(a.timing.Settle, time.Minute):
		return false, nil
	}
	// The notice's resend or a twin may have been posted as soon as it closed. If the database may have forgotten that post,
	// the message is left for that other notice to find.
	forgotten, err := home.Of(a.Ledger).MayHaveForgotten(ctx, createdAt)
	return !forgotten && err == nil, err
}
