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

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/policy"
)

// args holds the notice's id and nothing personal, because River UI shows it.
type args struct {
	NoticeID string `json:"notice_id"`
}

func (args) Kind() string { return ledger.SendKind }

type sender struct {
	river.WorkerDefaults[args]

	ledger   *ledger.Ledger
	gateway  gateway.Gateway
	contract gateway.Contract
	rules    policy.Rules
	timeout  time.Duration
	gate     *gate
	observe  func(outcome string, took time.Duration)
	log      *zap.Logger
}

// Work makes one attempt, if the notice is due for one.
func (s *sender) Work(ctx context.Context, job *river.Job[args]) error {
	entry, permit, err := s.awaitPermit(ctx, job)
	if err != nil {
		return err
	}
	defer permit.end()

	// Commit the doubt before posting. Whatever happens after this, the ledger knows that a text may exist.
	started := time.Now()
	attempt, err := entry.Begin(s.contract, job.ID, permit.mayPost)
	if err == nil {
		err = s.ledger.Save(ctx, entry)
	}
	committed := time.Now()
	switch {
	case errors.Is(err, ledger.ErrStale):
		return snooze(ctx, 0, "The notice changed meanwhile, so the job starts again.")
	case errors.Is(err, ledger.ErrTwinInDoubt):
		return s.waitForTwin(ctx, job)
	case err != nil || committed.Sub(started) > s.timeout:
		return s.abandon(ctx, job, attempt, err)
	}

	// A shutdown or an operator must not cut the request short: that would only make doubt.
	ctx = context.WithoutCancel(ctx)
	defer s.recordPanic(ctx, entry, attempt)
	receipt, sendErr := s.sendOnce(ctx, entry, attempt, committed.Add(s.timeout))

	entry, err = s.record(ctx, job.Args.NoticeID, entry, attempt, receipt, sendErr)
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	permit.report(entry, attempt, sendErr)
	return s.finish(ctx, job, entry, sendErr)
}

func (s *sender) sendOnce(ctx context.Context, entry *ledger.Entry, attempt ledger.Attempt, deadline time.Time) (gateway.Receipt, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	var doubt *gateway.Doubt
	if attempt.Doubt != 0 {
		query, err := s.ledger.Query(ctx, entry)
		if err != nil {
			return gateway.Receipt{}, &gateway.Error{Class: gateway.Held, Detail: "the ledger could not be read"}
		}
		doubt = &gateway.Doubt{Query: query, Repost: attempt.Posts}
	}
	message := gateway.Message{Key: gateway.Key(entry.ID), To: entry.To, Text: entry.Text, ValidFor: s.validFor(entry)}

	started := time.Now()
	receipt, err := s.gateway.SendOnce(ctx, message, doubt)
	outcome := "receipt"
	if err != nil {
		outcome = string(gateway.Classify(err).Class)
	}
	s.observe(outcome, time.Since(started))
	return receipt, err
}
