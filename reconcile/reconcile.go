// Package reconcile is the periodic River job that decides the sends whose outcome
// nobody saw, and repairs whatever a lost job or a dead process left behind.
package reconcile

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/notice"
)

// Config is what the reconciler needs. The sendonce command fills it in.
type Config struct {
	Ledger  *ledger.Ledger
	Gateway gateway.Gateway
	Rules   policy.Rules
	// Retain is how long a closed notice keeps its number and text.
	Retain time.Duration
	// CanaryTo holds the shop's own numbers, to which a control may be sent.
	CanaryTo []string
	Log      *zap.Logger
}

// Together these stay well under Twilio's usual limit of 100 requests at once, which sends share.
const (
	lookupConcurrency = 24
	pollConcurrency   = 8
)

type args struct{}

func (args) Kind() string { return "reconcile" }

type reconciler struct {
	river.WorkerDefaults[args]
	Config

	running context.Context
	finder  lookup.Finder
	timing  lifecycle.Timing
	lookups *pacer
	polls   *pacer
	// scanned is where the walk over the pending notices stands.
	scanned atomic.Int64
}

// Register adds the reconciler, its queue and its schedule to a River configuration that has
// its Workers and Queues. Once ctx ends, a pass stops early.
func Register(ctx context.Context, into *river.Config, config Config) {
	timing := config.Ledger.Timing()
	river.AddWorker(into.Workers, &reconciler{
		Config: config, running: ctx, finder: lookup.Finder{Ledger: config.Ledger, Gateway: config.Gateway}, timing: timing,
		lookups: newPacer(lookupConcurrency), polls: newPacer(pollConcurrency),
	})
	// A slow read keeps its pass open, and must not keep the next pass from starting.
	into.Queues[ledger.ReconcileQueue] = river.QueueConfig{MaxWorkers: lookupConcurrency + pollConcurrency + 2}
	// Not a unique job: one that a dead process left running would block all its successors.
	into.PeriodicJobs = append(into.PeriodicJobs, river.NewPeriodicJob(
		river.PeriodicInterval(timing.ReconcileEvery),
		func() (river.JobArgs, *river.InsertOpts) {
			return args{}, &river.InsertOpts{Queue: ledger.ReconcileQueue, MaxAttempts: 1}
		},
		&river.PeriodicJobOpts{RunOnStart: true},
	))
}

// Work makes one bounded pass. Passes may overlap, because every write is guarded.
func (r *reconciler) Work(ctx context.Context, _ *river.Job[args]) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.running, cancel)()
	until := time.Now().Add(min(r.timing.ReconcileEvery, 30*time.Second))

	// No part waits for another to succeed: a notice that breaks the sweep must not stop the lookups.
	overdueErr := r.sweepOverdue(ctx)
	var parts errgroup.Group
	if err := r.finder.Identify(ctx); err != nil {
		r.Log.Debug("the account's workspace could not be read, so it goes by its credentials", zap.Error(err))
	}
	parts.Go(func() error { return r.visitDue(ctx, until, notice.Unconfirmed, r.lookups, r.decide) })
	parts.Go(func() error {
		return errors.Join(r.visitDue(ctx, until, notice.Undelivered, r.polls, r.reviewFailure), r.visitDue(ctx, until, notice.NotSent, r.polls, r.recheck))
	})
	parts.Go(func() error { return r.visitDue(ctx, until, notice.Accepted, r.polls, r.poll) })
	parts.Go(func() error {
		return errors.Join(r.sweepPending(ctx, until), r.endQuietWaits(ctx, until), r.Ledger.CompactTally(ctx), r.eraseOld(ctx, until))
	})
	err := errors.Join(overdueErr, parts.Wait())
	if err == nil {
		err = r.Ledger.ReportPass(ctx)
	}
	if err == nil || r.running.Err() != nil {
		return nil
	}
	r.Log.Warn("a reconciler pass failed", zap.Error(err))
	return err
}
