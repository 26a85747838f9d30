package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func (a *account) learnOutcomes(ctx context.Context, until time.Time) error {
	return a.visitDue(ctx, until, notice.Accepted, a.polls, (*account).poll)
}

// poll fetches the status of an accepted notice whose last callback never came.
func (a *account) poll(ctx context.Context, read *lifecycle.Entry) error {
	// A notice that took its receipt from an audit was posted before the backup, with no account stored.
	if read.Gateway != "" && !read.PostedWith(a.finder.Gateway.Contract()) {
		return a.change(ctx, read, (*lifecycle.Entry).Polled)
	}
	message, err := a.finder.Fetch(ctx, read.MessageID)
	switch {
	case err == nil && message.Receipt.State != notice.Accepted:
		_, err = a.Ledger.Adopt(ctx, read, lifecycle.Evidence{Receipt: message.Receipt, Source: lifecycle.FromPoll})
		return unlessLocked(err)
	case err == nil || errors.Is(err, gateway.ErrNotFound):
		return a.change(ctx, read, (*lifecycle.Entry).Polled)
	case gateway.Classify(err).Class == gateway.Held:
		return err // The gateway was never asked, so this does not count as a poll.
	}
	return errors.Join(err, a.change(ctx, read, (*lifecycle.Entry).Polled))
}
