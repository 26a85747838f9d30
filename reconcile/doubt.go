package reconcile

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// decide looks for the evidence that ends one unconfirmed notice's doubt.
func (a *account) decide(ctx context.Context, read *lifecycle.Entry) error {
	if read.Halt != "" {
		return nil
	}
	if read.MustLookInGap() {
		_, err := a.settleGap(ctx, read)
		return err
	}
	if !read.PostedWith(a.finder.Gateway.Contract()) {
		return a.stillUnknown(ctx, read, lifecycle.AwaitAccount, "it was posted with another gateway account, which alone can look it up")
	}
	mayRepost := a.Routes.MayRepost(read)
	found, err := a.search(ctx, read, read.Settled() && !mayRepost)
	if unread, _ := blame(err); unread != nil {
		return errors.Join(err, a.change(ctx, read, (*lifecycle.Entry).LookupFailed))
	} else if err != nil {
		return err
	}
	switch found.outcome {
	case matched:
		return a.adopt(ctx, read, found.receipt)
	case inconclusive:
		return a.stillUnknown(ctx, read, lifecycle.AwaitOperator, found.why)
	case uncontrolled:
		return a.awaitControl(ctx, read)
	case purged:
		return a.stillUnknown(ctx, read, lifecycle.AwaitPurged, "it is not in the gateway's log, but neither are the messages sent just before it, so it may have been deleted")
	case absent:
		return a.changeUnlessUnwanted(ctx, read, func(e *lifecycle.Entry) {
			e.CloseAbsent(read, lifecycle.Proved, "", "Not sent: the settle time has passed, and the gateway's log lists later messages but not this one.")
		})
	case unlisted:
	}
	if mayRepost {
		return a.newRound(ctx, read)
	}
	return a.stillUnknown(ctx, read, lifecycle.AwaitSettleTime, "it is not in the gateway's log yet, and the settle time has not passed")
}

// settleGap looks the notice up in the time that the database may have forgotten. One that turns out never to have been posted gets a job.
func (r *reconciler) settleGap(ctx context.Context, read *lifecycle.Entry) (*lifecycle.Entry, error) {
	entry, err := r.Gaps.Settle(ctx, read)
	tracing.Note(ctx, entry)
	switch {
	case errors.Is(err, lookup.ErrUnread):
		return read, fromGateway(err)
	case err != nil:
		return read, unlessLocked(err)
	case entry.State == notice.Pending && read.State != notice.Pending:
		return entry, rivertable.Of(r.Ledger).NewJob(ctx, entry, rivertable.PendingQueueOf(entry), 0)
	}
	return entry, nil
}

// outcome is what a search of the gateway's log came to.
type outcome int

const (
	matched      outcome = iota
	inconclusive         // The log holds a message that may be this one.
	unlisted             // The lookup was empty, and no proof was asked for.
	uncontrolled         // It was empty, but nothing shows that the log is up to date.
	purged               // It was empty, but messages from that time have been deleted.
	absent
)

type finding struct {
	outcome outcome
	receipt gateway.Receipt
	why     string
}

// search looks the notice up and, if asked, proves its absence. The order is the proof: a control shows that
// the log has caught up, then the notice's own lookup is empty, and then earlier messages show that nothing was purged.
func (a *account) search(ctx context.Context, read *lifecycle.Entry, prove bool) (finding, error) {
	var controlled bool
	var controlErr error
	if prove {
		controlled, controlErr = a.searcher.Control(ctx, read)
	}
	if _, ledgerErr := blame(controlErr); ledgerErr != nil {
		return finding{}, controlErr
	}
	switch receipt, err := a.searcher.Find(ctx, read); {
	case err == nil:
		return finding{outcome: matched, receipt: receipt}, nil
	case errors.Is(err, gateway.ErrInconclusive):
		return finding{outcome: inconclusive, why: err.Error()}, nil
	case !errors.Is(err, gateway.ErrNotFound):
		return finding{}, err
	case !prove:
		return finding{outcome: unlisted}, nil
	case !controlled:
		return finding{outcome: uncontrolled}, controlErr
	}
	if gone, err := a.searcher.Purged(ctx, read); gone || err != nil {
		return finding{outcome: purged}, err
	}
	return finding{outcome: absent}, nil
}

func (a *account) adopt(ctx context.Context, read *lifecycle.Entry, receipt gateway.Receipt) error {
	ctx, span := a.Tracer.Follow(ctx, "reconcile", read)
	defer span.End()
	entry, err := a.Ledger.Adopt(ctx, read, lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromLookup, Doubt: read.Doubt()})
	if errors.Is(err, lifecycle.ErrBadReceipt) {
		return a.stillUnknown(ctx, read, lifecycle.AwaitOperator, err.Error())
	}
	a.logChange(ctx, read, entry)
	return unlessLocked(err)
}

// newRound posts the notice again with its key, unless something forbids that for now or for good.
func (a *account) newRound(ctx context.Context, read *lifecycle.Entry) error {
	canceled, err := rivertable.Of(a.Ledger).JobCanceled(ctx, read.ID)
	if err != nil {
		return err
	}
	entry, err := a.Ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		e.StopIfUnwanted(canceled)
		switch _, quiet := a.Rules.For(e.To).HoldUntil(e.Clock(), e.TimeZone); {
		case e.Reason != "":
			e.StillUnknown(lifecycle.AwaitSettleTime, "it will not be posted again")
		case quiet || e.Paused:
			e.StillUnknown(lifecycle.AwaitRepost, "it is not in the gateway's log, and waits for quiet hours or a pause to end")
		case !e.RoundIsDue():
			e.StillUnknown(lifecycle.AwaitRepost, "it is not in the gateway's log, and will be posted again with its key")
		default:
			e.NewRound(read, a.Routes.Poster(read).Gateway.Contract())
		}
		return nil
	})
	if tracing.Note(ctx, entry); err != nil || entry.State != notice.Sending {
		return unlessLocked(err)
	}
	return rivertable.Of(a.Ledger).NewJob(ctx, entry, rivertable.RetryQueue, 0)
}

func (a *account) stillUnknown(ctx context.Context, read *lifecycle.Entry, awaiting lifecycle.Awaiting, why string) error {
	return a.change(ctx, read, func(e *lifecycle.Entry) { e.StillUnknown(awaiting, why) })
}

// changeUnlessUnwanted first applies a cancel in River UI or an expiry, so that it survives as the reason and nothing resends the notice.
func (a *account) changeUnlessUnwanted(ctx context.Context, read *lifecycle.Entry, change func(*lifecycle.Entry)) error {
	canceled, err := rivertable.Of(a.Ledger).JobCanceled(ctx, read.ID)
	if err != nil {
		return err
	}
	return a.change(ctx, read, func(e *lifecycle.Entry) {
		e.StopIfUnwanted(canceled)
		change(e)
	})
}

func (a *account) change(ctx context.Context, read *lifecycle.Entry, change func(*lifecycle.Entry)) error {
	entry, err := a.Ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		change(e)
		return nil
	})
	a.logChange(ctx, read, entry)
	return unlessLocked(err)
}

// unlessLocked leaves a locked notice to a later pass, so that it fails no pass and slows no other notice.
func unlessLocked(err error) error {
	if errors.Is(err, ledger.ErrLocked) {
		return nil
	}
	return err
}

func (a *account) logChange(ctx context.Context, before, after *lifecycle.Entry) {
	tracing.Note(ctx, after)
	if after != nil && after.State != before.State {
		a.Log.Info("reconciled", zap.String("notice_id", after.ID), tracing.Field(ctx), zap.String("state", string(after.State)), zap.String("reason", string(after.Reason)))
	}
}
