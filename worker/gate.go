package worker

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
)

// gate is where a job waits for the breaker and the rate before its attempt begins.
// Waiting jobs fill River's workers, so River fetches no more and the backlog lies untouched.
type gate struct {
	breaker *breaker
	limiter *rate.Limiter // Nil without a rate.
}

func newGate(ctx context.Context, process string, config Config) *gate {
	g := &gate{breaker: newBreaker(ctx, process, config)}
	if config.Rate > 0 {
		// A burst of 20 ms makes up for timers that fire late.
		g.limiter = rate.NewLimiter(rate.Limit(config.Rate), 1+int(min(config.Rate/50, 1000)))
	}
	return g
}

// permit lets a job make one attempt.
type permit struct {
	breaker *breaker
	mayPost bool
	waited  bool

	hasSlot bool
	// trial is set for the breaker's probe, and hears whether it failed.
	trial  chan<- bool
	failed bool
}

// lookupPermit is for an attempt that only looks for a receipt, which never waits.
func (g *gate) lookupPermit() *permit { return &permit{breaker: g.breaker} }

// stopping reports whether the service has begun to stop.
func (g *gate) stopping() bool { return g.breaker.running.Err() != nil }

// enter returns false if the permit did not come within ledger.MaxTurnWait.
// Only a fresh post, of a notice that is not in doubt, is subject to the breaker.
func (g *gate) enter(ctx context.Context, fresh bool) (*permit, bool) {
	giveUp := time.Now().Add(ledger.MaxTurnWait)
	t := &permit{breaker: g.breaker, mayPost: true}
	if !g.breaker.admit(ctx, t, fresh, giveUp) {
		return nil, false
	}
	if g.limiter == nil || g.limiter.Allow() {
		return t, true
	}
	ctx, cancel := context.WithDeadline(ctx, giveUp)
	defer cancel()
	defer context.AfterFunc(g.breaker.running, cancel)()
	if t.waited = true; g.limiter.Wait(ctx) == nil {
		return t, true
	}
	// Wait refuses at once a turn that would come too late. Returning now would spin through the backlog.
	t.end()
	<-ctx.Done()
	return nil, false
}

// report tells the breaker how the attempt went.
func (t *permit) report(entry *ledger.Entry, attempt ledger.Attempt, sendErr error) {
	switch failure := gateway.Classify(sendErr); {
	case entry.MessageID != "":
		t.breaker.succeeded()
	case failure != nil && attempt.Doubt == 0 && failure.Class != gateway.Rejected && !failure.OneMessage:
		t.failed = true
		t.breaker.failed(entry, failure)
	}
}

func (t *permit) end() {
	if t.hasSlot {
		t.breaker.release()
	}
	if t.trial != nil {
		t.trial <- t.failed
	}
}
