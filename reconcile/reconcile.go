// Package reconcile is the periodic River job that decides the sends whose outcome
// nobody saw, and repairs whatever a lost job or a dead process left behind.
package reconcile

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/tracing"
)

// Config is what the reconciler needs. Package internal/service fills it in.
type Config struct {
	Ledger    *ledger.Ledger
	Customers customer.Store
	// Gateway is the only route, unless there are Routes.
	Gateway gateway.Gateway
	Routes  routing.Table
	Rules   policy.Rules
	// Retain is how long a closed notice keeps its number and text.
	Retain time.Duration
	// CanaryTo holds the shop's own numbers, to which a control may be sent.
	CanaryTo []string
	// Run is given the work that cannot wait for a pass, to run for as long as this process works jobs.
	Run func(func(context.Context))
	// Standing is how the ledger stood a moment ago.
	Standing func() home.Standing
	Gaps     *lookup.Gaps
	// Heard has a channel for each route. It is closed once the route's replies have been read since this process started, or waited for in vain.
	Heard map[*routing.Route]chan struct{}
	Log   *zap.Logger
	// Tracer may be nil.
	Tracer *tracing.Tracer
}

// Together these stay well under Twilio's usual limit of 100 requests at once, which sends share.
const (
	lookupConcurrency = 24
	pollConcurrency   = 8
)

// maxPass bounds the time in which a pass starts new work.
const maxPass = 30 * time.Second

type args struct{}

func (args) Kind() string { return "reconcile" }

type reconciler struct {
	river.WorkerDefaults[args]
	Config

	running  context.Context
	timing   lifecycle.Timing
	accounts []*account
	// scanned is where the walk over the pending notices stands.
	scanned atomic.Int64
	pruning rate.Sometimes
}

// Register adds the reconciler, its queue and its schedule to a River configuration that has
// its Workers and Queues. Once ctx ends, a pass stops early.
func Register(ctx context.Context, into *river.Config, config Config) {
	if len(config.Routes.Routes) == 0 {
		config.Routes = routing.Single(config.Gateway)
	}
	timing := config.Ledger.Timing()
	r := &reconciler{Config: config, running: ctx, timing: timing, pruning: rate.Sometimes{Interval: 10 * time.Minute}}
	r.accounts = r.newAccounts()
	river.AddWorker(into.Workers, r)
	// A slow read keeps its pass open, and must not keep the next pass from starting.
	into.Queues[rivertable.ReconcileQueue] = river.QueueConfig{MaxWorkers: len(r.accounts)*(lookupConcurrency+pollConcurrency) + 2}
	// Not a unique job: one that a dead process left running would block all its successors.
	into.PeriodicJobs = append(into.PeriodicJobs, river.NewPeriodicJob(
		river.PeriodicInterval(timing.ReconcileEvery),
		func() (river.JobArgs, *river.InsertOpts) {
			return args{}, &river.InsertOpts{Queue: rivertable.ReconcileQueue, MaxAttempts: 1}
		},
		&river.PeriodicJobOpts{RunOnStart: true},
	))
	config.Run(func(ctx context.Context) {
		var hearing sync.WaitGroup
		defer hearing.Wait()
		for _, a := range r.accounts {
			hearing.Go(func() { a.hearFirst(ctx) })
		}
		(&catchUp{reconciler: r, home: home.Of(r.Ledger), sieve: lookup.NewSieve(r.Ledger, r.Routes, r.CanaryTo)}).run(ctx)
	})
}

// Work makes one bounded pass. Passes may overlap, because every write is guarded.
func (r *reconciler) Work(ctx context.Context, _ *river.Job[args]) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.running, cancel)()
	until := time.Now().Add(min(r.timing.ReconcileEvery, maxPass))

	// No part waits for another to succeed: a notice that breaks the sweep must not stop the lookups.
	overdueErr := r.sweepOverdue(ctx)
	var parts group
	for _, a := range r.accounts {
		if !r.Standing().Quiet() {
			parts.Go(func() error { return a.pass(ctx, until) })
		}
	}
	parts.Go(func() error {
		return errors.Join(rivertable.Of(r.Ledger).EmptyOldLanes(ctx), r.sweepPending(ctx, until), r.endQuietWaits(ctx, until), r.Ledger.CompactTotals(ctx), r.eraseOld(ctx, until),
			r.prune(ctx))
	})
	parts.Go(func() error { return r.tendReplies(ctx, until) })
	err := errors.Join(overdueErr, parts.Wait())
	if err == nil {
		err = installation.Of(r.Ledger).ReportPass(ctx)
	}
	if err == nil || r.running.Err() != nil {
		return nil
	}
	r.Log.Warn("a reconciler pass failed", zap.Error(err))
	return err
}
