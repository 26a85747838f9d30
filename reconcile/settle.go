package reconcile

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// settle decides one unconfirmed notice. The order is the proof of "absent": the settle time has
// passed, then a control shows that the log has caught up, and only then is the notice looked up.
func (r *reconciler) settle(ctx context.Context, read *ledger.Entry) error {
	if !read.PostedWith(r.contract) {
		return r.stillUnknown(ctx, read, "it was posted with another gateway account, which alone can look it up")
	}
	mayRepost := read.MayRepost(r.contract)
	controlled := read.Settled() && !mayRepost && r.control(ctx, read)

	receipt, err := r.Ledger.Lookup(ctx, r.Gateway, read)
	switch {
	case err == nil:
		return r.adopt(ctx, read, receipt)
	case errors.Is(err, gateway.ErrInconclusive):
		return r.stillUnknown(ctx, read, err.Error())
	case !errors.Is(err, gateway.ErrNotFound):
		return err // A lookup that failed changes nothing.
	case mayRepost:
		return r.newRound(ctx, read)
	case controlled:
		return r.change(ctx, read, func(e *ledger.Entry) {
			e.CloseAbsent(read, "", "Not sent: the settle time has passed, and the gateway's log lists later messages but not this one.")
		})
	case read.Settled():
		return r.stillUnknown(ctx, read, "it is not in the gateway's log, but no later message shows that the log is up to date")
	default:
		return r.stillUnknown(ctx, read, "it is not in the gateway's log yet, and the settle time has not passed")
	}
}

// control reports whether the same lookup finds a later message that is known to exist.
// A log that lags or is redacted fails this, and would otherwise make a sent text look absent.
func (r *reconciler) control(ctx context.Context, read *ledger.Entry) bool {
	controls, err := r.Ledger.Controls(ctx, read, r.contract.ControlPrefix(read.To))
	if err != nil {
		r.Log.Warn("no control could be read", zap.String("notice_id", read.ID), zap.Error(err))
	}
	for _, control := range controls {
		if receipt, err := r.Ledger.Lookup(ctx, r.Gateway, control); err == nil && receipt.MessageID == control.MessageID {
			return true
		}
	}
	return false
}

func (r *reconciler) adopt(ctx context.Context, read *ledger.Entry, receipt gateway.Receipt) error {
	entry, err := r.Ledger.Adopt(ctx, read, ledger.Evidence{Receipt: receipt, Source: ledger.FromLookup, Doubt: read.Doubt()})
	if errors.Is(err, ledger.ErrBadReceipt) {
		return r.stillUnknown(ctx, read, err.Error())
	}
	r.logChange(read, entry)
	return err
}

// newRound posts the notice again with its key, unless something forbids that for now or for good.
func (r *reconciler) newRound(ctx context.Context, read *ledger.Entry) error {
	canceled, err := r.Ledger.JobCanceled(ctx, read.ID)
	if err != nil {
		return err
	}
	entry, err := r.Ledger.ChangeFrom(ctx, read, func(e *ledger.Entry) error {
		r.stopIfUnwanted(e, canceled)
		switch _, quiet := r.Rules.QuietUntil(e.Clock(), e.TimeZone); {
		case quiet || e.Paused:
			e.StillUnknown("it is not in the gateway's log, and waits for quiet hours or a pause to end")
		case !e.RoundIsDue():
			e.StillUnknown("it is not in the gateway's log, and will be posted again with its key")
		default:
			e.NewRound(read, r.contract)
		}
		return nil
	})
	if err != nil || entry.State != notice.Sending {
		return err
	}
	return r.Ledger.NewJob(ctx, entry, ledger.RetryQueue, 0)
}

func (r *reconciler) stillUnknown(ctx context.Context, read *ledger.Entry, why string) error {
	return r.change(ctx, read, func(e *ledger.Entry) { e.StillUnknown(why) })
}

// poll fetches the status of an accepted notice whose last callback never came.
func (r *reconciler) poll(ctx context.Context, read *ledger.Entry) error {
	// A notice that took its receipt from an audit was posted before the backup, with no account stored.
	if read.Gateway != "" && !read.PostedWith(r.contract) {
		return r.change(ctx, read, (*ledger.Entry).Polled)
	}
	fetchCtx, cancel := context.WithTimeout(ctx, r.timing.LookupTimeout())
	defer cancel()
	message, err := r.Gateway.Fetch(fetchCtx, read.MessageID)
	switch {
	case err == nil && message.Receipt.State != notice.Accepted:
		_, err = r.Ledger.Adopt(ctx, read, ledger.Evidence{Receipt: message.Receipt, Source: ledger.FromPoll})
		return err
	case err == nil || errors.Is(err, gateway.ErrNotFound):
		return r.change(ctx, read, (*ledger.Entry).Polled)
	case gateway.Classify(err).Class == gateway.Held:
		return err // The gateway was never asked, so this does not count as a poll.
	}
	return errors.Join(err, r.change(ctx, read, (*ledger.Entry).Polled))
}

func (r *reconciler) change(ctx context.Context, read *ledger.Entry, change func(*ledger.Entry)) error {
	entry, err := r.Ledger.ChangeFrom(ctx, read, func(e *ledger.Entry) error {
		change(e)
		return nil
	})
	r.logChange(read, entry)
	return err
}

func (r *reconciler) logChange(before, after *ledger.Entry) {
	if after != nil && after.State != before.State {
		r.Log.Info("reconciled", zap.String("notice_id", after.ID), zap.String("state", string(after.State)), zap.String("reason", string(after.Reason)))
	}
}
