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
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/templates"
)

// args holds the notice's id and nothing personal, because River UI shows it.
type args struct {
	NoticeID string `json:"notice_id"`
}

func (args) Kind() string { return ledger.SendKind }

type sender struct {
	river.WorkerDefaults[args]

	running   context.Context
	replica   string
	ledger    *ledger.Ledger
	routes    routing.Table
	rules     policy.Rules
	templates *templates.Set
	mail      *mailServer // nil where email is not set up
	timeout   time.Duration
	gates     map[*routing.Route]*gate
	twins     twinLines
	log       *zap.Logger
}

// Work makes one attempt, if the notice is due for one.
func (s *sender) Work(ctx context.Context, job *river.Job[args]) error {
	entry, permit, leave, err := s.awaitPermit(ctx, job)
	defer leave()
	if err != nil {
		return err
	}

	// Commit the doubt before posting. Whatever happens after this, the ledger knows that a text may exist.
	started, before := time.Now(), *entry
	via := permit.gate.via
	entry.Take(via.Name)
	attempt, err := entry.Begin(via.Gateway.Contract(), job.ID, permit.mayPost)
	if err != nil {
		return startAgain(ctx)
	}
	err = s.ledger.Save(ctx, entry)
	committed := time.Now()
	switch {
	case errors.Is(err, ledger.ErrStale):
		return startAgain(ctx)
	case errors.Is(err, ledger.ErrLocked):
		return s.ledgerDown(ctx, job, err)
	case errors.Is(err, ledger.ErrTwinInDoubt):
		if err := s.waitForTwin(ctx, job, &before); err != nil {
			return err
		}
		return startAgain(ctx)
	case err != nil || committed.Sub(started) > s.timeout:
		return s.abandon(ctx, job, attempt, err)
	}

	// A shutdown or an operator must not cut the request short: that would only make doubt.
	ctx = context.WithoutCancel(ctx)
	defer s.recordPanic(ctx, entry, attempt)
	receipt, sendErr := s.sendOnce(ctx, permit.gate, entry, attempt, committed.Add(s.timeout))

	entry, err = s.record(ctx, job.Args.NoticeID, entry, ending{attempt, receipt, sendErr, sendErr != nil && via.Gateway.ShouldRetry(sendErr)})
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	permit.report(entry, attempt, sendErr)
	return s.finish(ctx, job, entry, sendErr)
}

func (s *sender) sendOnce(ctx context.Context, through *gate, entry *lifecycle.Entry, attempt lifecycle.Attempt, deadline time.Time) (gateway.Receipt, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	var doubt *gateway.Doubt
	if attempt.Doubt != 0 {
		doubt = &gateway.Doubt{Query: s.ledger.Query(entry), Repost: attempt.Posts}
	}
	message := gateway.Message{Key: gateway.Key(entry.ID), To: entry.To, Text: entry.Text, ValidFor: s.validFor(entry)}

	started := time.Now()
	receipt, err := through.via.Gateway.SendOnce(ctx, message, doubt)
	if err == nil && receipt.LookedUp {
		err = s.checkMatch(ctx, through.via.Gateway, entry, receipt)
	}
	outcome := "receipt"
	if err != nil {
		outcome = string(gateway.Classify(err).Class)
	}
	through.config.Observe(outcome, time.Since(started))
	if observe := through.config.ObserveRoute; observe != nil {
		observe(through.via.Name, outcome)
	}
	return receipt, err
}

// checkMatch lets the reconciler decide when the message that a lookup found may belong to a twin that was closed as absent.
func (s *sender) checkMatch(ctx context.Context, from gateway.Gateway, entry *lifecycle.Entry, match gateway.Receipt) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.timeout)
	defer cancel()
	twin, err := lookup.Finder{Ledger: s.ledger, Gateway: from}.NearerTwin(ctx, entry, match)
	if twin != nil || err != nil {
		return &gateway.Error{Class: gateway.Unknown, Detail: "the message that was found may be that of an earlier notice with the same text"}
	}
	return nil
}
