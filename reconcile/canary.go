package reconcile

import (
	"context"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

const noControl = "it is not in the gateway's log, but no later message shows that the log is up to date"

// awaitControl has a canary sent for a notice that has no control, and records what the notice now waits for.
func (r *reconciler) awaitControl(ctx context.Context, read *lifecycle.Entry) error {
	contract := r.Gateway.Contract()
	prefix := contract.ControlPrefix(read.To)
	number := slices.IndexFunc(r.CanaryTo, func(to string) bool { return strings.HasPrefix(to, prefix) })
	if number < 0 || read.Paused {
		return r.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl)
	}
	canaries, err := r.Ledger.Canaries(ctx, contract, prefix, read.ControlAfter())
	if err != nil {
		return err
	}
	sent := slices.IndexFunc(canaries, func(c ledger.Canary) bool { return c.MessageID != "" })
	if sent >= 0 && read.Now.Sub(canaries[sent].PostedAt) > max(r.timing.Settle, 8*r.timing.ReconcileEvery) {
		return r.stillUnknown(ctx, read, lifecycle.AwaitLog, "the gateway's log lists neither it nor the canary that was sent later, so the log lags or is redacted")
	}
	if sent < 0 {
		if failure, err := r.sendCanary(ctx, r.CanaryTo[number], read); err != nil {
			return err
		} else if failure != nil {
			return r.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl+", and the canary failed: "+failure.Detail)
		}
	}
	if sent < 0 && len(canaries) > 1 {
		return r.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl+", and the canary keeps failing")
	}
	return r.stillUnknown(ctx, read, lifecycle.AwaitCanary, "it is not in the gateway's log, and waits for the canary to show that the log is up to date")
}

// sendCanary posts a canary, unless one has just gone that may yet be listed, or the account has had its share.
func (r *reconciler) sendCanary(ctx context.Context, to string, waiting *lifecycle.Entry) (*gateway.Error, error) {
	since := waiting.Now.Add(-min(4*r.timing.ReconcileEvery, r.timing.Settle/2) - r.timing.LookupTimeout())
	if since.Before(waiting.ControlAfter()) {
		since = waiting.ControlAfter()
	}
	claimed, err := r.Ledger.ClaimCanary(ctx, r.Gateway.Contract(), to, since)
	if err != nil || len(claimed) == 0 {
		return nil, err
	}
	canary := claimed[0]
	// Nobody waits for it, so it gets the longer timeout of a lookup.
	postCtx, cancel := context.WithTimeout(ctx, r.timing.LookupTimeout())
	defer cancel()
	receipt, err := r.Gateway.SendOnce(postCtx, gateway.Message{Key: gateway.Key(canary.ID), To: canary.To, Text: canary.Text()}, nil)
	if failure := gateway.Classify(err); failure != nil {
		r.Log.Warn("the canary got no receipt", zap.String("notice_id", waiting.ID), zap.String("detail", failure.Detail))
		return failure, nil
	}
	r.Log.Info("a canary was sent", zap.String("notice_id", waiting.ID), zap.String("message_id", receipt.MessageID))
	return nil, r.Ledger.NoteCanaryMessage(ctx, canary.ID, receipt.MessageID)
}
