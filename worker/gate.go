package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// gate is where a job waits until its post may start. The rules are flow.Route's; the gate adds the clock and the waiting.
// Waiting jobs fill River's workers, so River fetches no more and the backlog lies untouched.
type gate struct {
	running context.Context
	via     *routing.Route
	// config has the route's name in its log.
	config Config
	// booking is held by the one job that has booked a span of the route's rate. Urgent jobs have their own.
	booking, urgentBooking chan struct{}

	mu    sync.Mutex
	route *flow.Route
	// Each line is served in order. Reposts go first, because their notices are in doubt.
	reposts, freshPosts line
	timer               *time.Timer
	lastReceipt         time.Time
}

// waiter is a job in a line.
type waiter struct {
	// fresh is set for a notice that is not in doubt. Only such a post is subject to the breaker.
	fresh bool
	// hasSpare is set for a job that leaves the line when the route goes down.
	hasSpare bool
	// urgent is set for a job that goes ahead of those that are not.
	urgent bool
	// granted gets its post, or nil when it must leave.
	granted chan *flow.Post
}

type line []waiter

// newGate takes the harmless read with which an open breaker probes the route.
func newGate(ctx context.Context, process string, via *routing.Route, config Config, probe func(context.Context) error) *gate {
	config.Gateway, config.Log = via.Gateway, config.Log.With(zap.String("route", via.Name))
	g := &gate{running: ctx, via: via, config: config, booking: make(chan struct{}, 1), urgentBooking: make(chan struct{}, 1), route: flow.NewRoute(config.Concurrency, config.Rate)}
	g.timer = time.AfterFunc(0, func() {})
	go (&prober{gate: g, process: process, config: config, probe: probe, read: make(chan struct{}, 1)}).run(ctx)
	return g
}

// with runs change on the route, and then starts the posts that may start.
func (g *gate) with(change func(route *flow.Route, now time.Time)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	change(g.route, now)

	due := g.serve(now, &g.reposts, false)
	if due.IsZero() {
		due = g.serve(now, &g.freshPosts, true)
	}
	if len(g.freshPosts) > 0 && g.route.Down() {
		g.freshPosts = slices.DeleteFunc(g.freshPosts, func(w waiter) bool {
			if w.hasSpare {
				w.granted <- nil
			}
			return w.hasSpare
		})
	}
	if !due.IsZero() {
		g.timer.Stop()
		g.timer = time.AfterFunc(due.Sub(now), func() { g.with(func(*flow.Route, time.Time) {}) })
	}
}

// serve returns when the next job in the line may start, if only time holds it back.
func (g *gate) serve(now time.Time, waiting *line, fresh bool) time.Time {
	for len(*waiting) > 0 {
		post, due := g.route.Start(now, fresh)
		if post == nil {
			return due
		}
		(*waiting)[0].granted <- post
		*waiting = (*waiting)[1:]
	}
	return time.Time{}
}

// count tells the metrics of the route how a call ended, and returns that outcome.
func (g *gate) count(err error) string {
	outcome := "receipt"
	if err != nil {
		outcome = string(gateway.Classify(err).Class)
	}
	if observe := g.config.ObserveRoute; observe != nil {
		observe(g.via.Name, outcome)
	}
	return outcome
}

// stopping reports whether the service has begun to stop.
func (g *gate) stopping() bool { return g.running.Err() != nil }

// countryHold returns how long a pending notice must wait because texts to its country fail.
// Such a job must leave River's workers, or it would hold up the other countries' notices.
func (g *gate) countryHold(entry *lifecycle.Entry) (wait time.Duration) {
	if entry.State == notice.Pending {
		g.with(func(route *flow.Route, now time.Time) {
			if route.HoldsACountry(now) {
				wait = route.CountryWait(now, policy.Country(entry.To), entry.ID)
			}
		})
	}
	return wait
}

// enter returns false if ctx ended before the permit came, or if the job should try its spare route.
func (g *gate) enter(ctx context.Context, w waiter) (*permit, bool) {
	if g.stopping() {
		return nil, false
	}
	waiting := &g.reposts
	if w.granted = make(chan *flow.Post, 1); w.fresh {
		waiting = &g.freshPosts
	}
	g.with(func(*flow.Route, time.Time) {
		place := len(*waiting)
		for w.urgent && place > 0 && !(*waiting)[place-1].urgent {
			place--
		}
		*waiting = slices.Insert(*waiting, place, w)
	})
	waited := len(w.granted) == 0

	select {
	case post := <-w.granted:
		return &permit{gate: g, post: post, mayPost: true, waited: waited}, post != nil
	case <-g.running.Done():
	case <-ctx.Done():
	}
	g.with(func(route *flow.Route, now time.Time) {
		*waiting = slices.DeleteFunc(*waiting, func(other waiter) bool { return other.granted == w.granted })
		if len(w.granted) == 0 {
			return
		}
		if post := <-w.granted; post != nil {
			route.End(now, post, flow.Result{})
		}
	})
	return nil, false
}

// lookupPermit is for an attempt that only looks for a receipt, which never waits.
func (g *gate) lookupPermit() *permit { return &permit{gate: g} }
