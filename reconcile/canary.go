package reconcile

import (
	"context"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/tracing"
)

const noControl = "it is not in the gateway's log, but no later message shows that the log is up to date"

// awaitControl has a canary sent for a notice that has no control, and records what the notice now waits for.
func (a *account) awaitControl(ctx context.Context, read *lifecycle.Entry) error {
	contract := a.finder.Gateway.Contract()
	prefix := contract.ControlPrefix(read.To)
	route, to := a.canaryRoute(prefix, read)
	if route == nil || read.Paused {
		return a.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl)
	}
	canaries, err := lookup.Of(a.Ledger).Canaries(ctx, contract, prefix, read.ControlAfter())
	if err != nil {
		return err
	}
	sent := slices.IndexFunc(canaries, func(c lookup.Canary) bool { return c.MessageID != "" })
	if sent >= 0 && read.Now.Sub(canaries[sent].PostedAt) > max(a.timing.Settle, 8*a.timing.ReconcileEvery) {
		return a.stillUnknown(ctx, read, lifecycle.AwaitLog, "the gateway's log lists neither it nor the canary that was sent later, so the log lags or is redacted")
	}
	if sent < 0 {
		if failure, err := a.sendCanary(ctx, route, to, read); err != nil {
			return err
		} else if failure != nil {
			return a.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl+", and the canary failed: "+failure.Detail)
		}
	}
	if sent < 0 && len(canaries) > 1 {
		return a.stillUnknown(ctx, read, lifecycle.AwaitControl, noControl+", and the canary keeps failing")
	}
	return a.stillUnknown(ctx, read, lifecycle.AwaitCanary, "it is not in the gateway's log, and waits for the canary to show that the log is up to date")
}

// canaryRoute returns one of the shop's numbers with that prefix, and a route of the account that can reach it.
// It prefers the waiting notice's own route.
func (a *account) canaryRoute(prefix string, waiting *lifecycle.Entry) (*routing.Route, string) {
	for _, route := range append([]*routing.Route{a.Routes.Poster(waiting)}, a.routes...) {
		for _, to := range a.CanaryTo {
			if strings.HasPrefix(to, prefix) && route.Serves(to) && !slices.Contains(waiting.PausedRoutes, route.Name) {
				return route, to
			}
		}
	}
	return nil, ""
}

// sendCanary posts a canary, unless one has just gone that may yet be listed, or the account has had its share.
func (a *account) sendCanary(ctx context.Context, route *routing.Route, to string, waiting *lifecycle.Entry) (*gateway.Error, error) {
	since := waiting.Now.Add(-min(4*a.timing.ReconcileEvery, a.timing.Settle/2) - a.timing.LookupTimeout())
	if since.Before(waiting.ControlAfter()) {
		since = waiting.ControlAfter()
	}
	claimed, err := lookup.Of(a.Ledger).ClaimCanary(ctx, a.finder.Gateway.Contract(), to, since)
	if err != nil || len(claimed) == 0 {
		return nil, err
	}
	canary := claimed[0]
	// Nobody waits for it, so it gets the longer timeout of a lookup.
	postCtx, cancel := context.WithTimeout(ctx, a.timing.LookupTimeout())
	defer cancel()
	receipt, err := route.Gateway.SendOnce(postCtx, gateway.Message{Key: gateway.Key(canary.ID), To: canary.To, Text: canary.Text()}, nil)
	if failure := gateway.Classify(err); failure != nil {
		a.Log.Warn("the canary got no receipt", zap.String("notice_id", waiting.ID), tracing.Field(ctx), zap.String("detail", failure.Detail))
		return failure, nil
	}
	a.Log.Info("a canary was sent", zap.String("notice_id", waiting.ID), tracing.Field(ctx), zap.String("message_id", receipt.MessageID))
	return nil, lookup.Of(a.Ledger).NoteCanaryMessage(ctx, canary.ID, receipt.MessageID)
}
