// Package worker is the River job that sends a notice.
//
// The job is only a wake-up: River may run it twice, revive it or drop it. Each run
// asks the ledger what may happen next, and makes at most one attempt.
package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// args holds the notice's id and nothing personal, because River UI shows it.
type args struct {
	NoticeID string `json:"notice_id"`
}

func (args) Kind() string { return rivertable.SendKind }

type sender struct {
	river.WorkerDefaults[args]

	running   context.Context
	replica   string
	ledger    *ledger.Ledger
	routes    routing.Table
	rules     policy.Rules
	templates *templates.Set
	channels  map[notice.Channel]channel
	timeout   time.Duration
	gates     map[*routing.Route]*gate
	gaps      *lookup.Gaps
	heard     map[*routing.Route]chan struct{}
	log       *zap.Logger
	tracer    *tracing.Tracer

	outboxSwept func(era string) bool
	// allowances has the brands with a daily limit.
	allowances map[string]*allowance
}

// Work makes one attempt, if the notice is due for one. It is the only place where one begins, on any channel.
func (s *sender) Work(ctx context.Context, job *river.Job[args]) error {
	entry, permit, err := s.awaitPermit(ctx, job)
	if err != nil {
		return err
	}
	defer permit.end()
	stored, err := s.spendAllowance(ctx, job, entry)
	if err != nil {
		return err
	}
	defer stored()

	// Commit the doubt before posting. Whatever happens after this, the ledger knows that a message may exist.
	started, before := time.Now(), *entry
	entry.Take(permit.gate.via.Name)
	attempt, err := entry.Begin(permit.contract, job.ID, permit.mayPost)
	if err != nil {
		return startAgain(ctx)
	}
	err = s.ledger.Save(ctx, entry)
	committed := time.Now()
	stored()
	switch {
	case errors.Is(err, ledger.ErrStale):
		return startAgain(ctx)
	case errors.Is(err, ledger.ErrLocked):
		return s.ledgerDown(ctx, job, err)
	case errors.Is(err, ledger.ErrTwinInDoubt):
		if err := s.waitForTwin(ctx, job, new(before)); err != nil {
			return err
		}
		return startAgain(ctx)
	case err != nil || committed.Sub(started) > s.timeout:
		return s.abandon(ctx, job, attempt, err)
	}

	// A shutdown or an operator must not cut the request short: that would only make doubt.
	ctx = context.WithoutCancel(ctx)
	defer s.recordPanic(ctx, entry, attempt)
	end := s.post(ctx, permit, entry, attempt, committed)

	entry, err = s.record(ctx, job.Args.NoticeID, entry, end)
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	if permit.report(entry, attempt, end.err); entry.Story.OthersOpen {
		s.followParcel(ctx, entry)
	}
	return s.finish(ctx, job, entry, end.err)
}

// post makes the attempt. Where the channel renews attempts, it keeps this one alive in the ledger for as long as it takes.
func (s *sender) post(ctx context.Context, permit *permit, entry *lifecycle.Entry, attempt lifecycle.Attempt, committed time.Time) ending {
	if every := entry.Traits().Renewal; every > 0 {
		renewing, stop := context.WithCancel(ctx)
		defer stop()
		go s.renew(renewing, entry.ID, attempt, every)
	}
	return permit.send(ctx, entry, attempt, committed)
}

func (s *sender) renew(ctx context.Context, id string, attempt lifecycle.Attempt, every time.Duration) {
	for sleep(ctx, ctx, every) {
		_, err := s.ledger.Change(ctx, id, func(e *lifecycle.Entry) error {
			e.Renew(attempt)
			return nil
		})
		if err != nil && ctx.Err() == nil {
			s.log.Warn("a slow attempt may be shown as unconfirmed until its server answers", zap.String("notice_id", id), tracing.Field(ctx), zap.Error(err))
		}
	}
}
