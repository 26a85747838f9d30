package worker

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/installation"
)

const (
	probeTick = 250 * time.Millisecond
	// holdRefresh is how often a hold is reported again, so that it is not taken for one that a dead process left.
	holdRefresh = 15 * time.Second
	// ledgerTimeout bounds what the prober and the watcher ask of the ledger. They ask again soon.
	ledgerTimeout = 2 * time.Second
)

// prober makes an open breaker's harmless reads, and tells the log and the ledger how the route stands.
type prober struct {
	gate    *gate
	process string
	config  Config
	probe   func(context.Context) error
	// read tells of a read that has ended, so that a hold does not outlast it.
	read chan struct{}

	logged     flow.State
	storedHold string
	storedAt   time.Time
	// failing keeps an outage of the ledger to one line of the log.
	failing bool
}

func (p *prober) run(ctx context.Context) {
	defer p.storeHold(ctx, "")
	for tick := time.Tick(probeTick); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-p.read:
		}
		var state flow.State
		p.gate.with(func(route *flow.Route, now time.Time) {
			if route.StartRead(now) {
				go p.makeRead(ctx)
			}
			state = route.State(now)
		})
		p.logChanges(state)
		p.storeHold(ctx, state.Hold)
	}
}

func (p *prober) makeRead(ctx context.Context) {
	err := p.probe(ctx)
	p.gate.with(func(route *flow.Route, now time.Time) { route.EndRead(now, gateway.Classify(err)) })
	select {
	case p.read <- struct{}{}:
	default:
	}
}

func (p *prober) logChanges(state flow.State) {
	log, was := p.config.Log, p.logged
	p.logged = state
	switch {
	case state.Open && !was.Open:
		log.Warn("the breaker is open: pending notices wait", zap.String("cause", state.Hold))
	case was.Open && !state.Open:
		log.Info("the breaker is closed: sending goes on", zap.Int("slots", state.Slots))
	case state.Open:
	case state.Hold != "" && was.Hold == "":
		log.Warn("sending is held: pending notices wait", zap.String("cause", state.Hold))
	case state.Hold == "" && was.Hold != "":
		log.Info("sending is no longer held")
	}
	switch {
	case state.Limit > 0 && was.Limit == 0:
		log.Info("the gateway has a speed limit: sending slows to it", zap.Float64("posts_a_second", state.Limit))
	case state.Limit == 0 && was.Limit > 0:
		log.Info("the gateway's speed limit is lifted")
	}
}

// storeHold works after ctx has ended too, so that a process which stops takes its hold with it.
func (p *prober) storeHold(ctx context.Context, cause string) {
	if cause == p.storedHold && (cause == "" || time.Since(p.storedAt) < holdRefresh) {
		return
	}
	storing, cancel := context.WithTimeout(context.WithoutCancel(ctx), ledgerTimeout)
	defer cancel()
	err := installation.Of(p.config.Ledger).ReportHold(storing, p.process, p.gate.via.Name, cause)
	if err == nil {
		p.storedHold, p.storedAt = cause, time.Now()
	} else if ctx.Err() == nil && !p.failing {
		p.config.Log.Warn("the hold on sending could not be stored", zap.Error(err))
	}
	p.failing = err != nil
}
