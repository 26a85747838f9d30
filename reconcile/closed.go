package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// reviewFailure gives an undelivered notice the automatic resend that its closure left undone.
func (a *account) reviewFailure(ctx context.Context, read *lifecycle.Entry) error {
	var message gateway.Logged
	if read.Fault == "" && read.MayBeResentByRule() && read.PostedWith(a.finder.Gateway.Contract()) {
		var err error
		if message, err = a.finder.Fetch(ctx, read.MessageID); err != nil && !errors.Is(err, gateway.ErrNotFound) {
			return err
		}
	}
	return a.change(ctx, read, func(e *lifecycle.Entry) { e.ReviewFailure(message.Receipt) })
}

// recheck looks an absent notice up again. It also proves an absence that the first release found,
// with the checks that this build has, before that notice gets an automatic resend.
func (a *account) recheck(ctx context.Context, read *lifecycle.Entry) error {
	if read.Absence != lifecycle.Proved {
		return a.change(ctx, read, (*lifecycle.Entry).ReviewClosure)
	}
	if read.Erased() || !read.PostedWith(a.finder.Gateway.Contract()) {
		return a.change(ctx, read, (*lifecycle.Entry).ScheduleRecheck)
	}
	found, err := a.search(ctx, read, read.AwaitsReview() && read.MayBeResentByRule())
	switch {
	case err != nil:
		return err
	// A message with the same words that was created much later is not this notice's.
	case found.outcome == matched && (found.receipt.MatchedAt.IsZero() || read.DistanceTo(found.receipt.MatchedAt) < max(a.timing.Settle, time.Minute)):
		return a.adopt(ctx, read, found.receipt)
	case found.outcome == uncontrolled:
		return a.awaitControl(ctx, read)
	case found.outcome == absent:
		return a.change(ctx, read, (*lifecycle.Entry).ReviewAbsence)
	}
	return a.change(ctx, read, (*lifecycle.Entry).ScheduleRecheck)
}
