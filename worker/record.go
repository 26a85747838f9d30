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
	"github.com/sendonce/sendonce/internal/tracing"
)

const (
	// recordPatience outlasts a restart of Postgres. After it, the reconciler finds the outcome instead.
	recordPatience = 20 * time.Second
	recordPause    = 200 * time.Millisecond
)

// ending is how an attempt ended: with a receipt, or with an error and the gateway's word on whether to retry it.
type ending struct {
	attempt lifecycle.Attempt
	receipt gateway.Receipt
	err     error
	retry   bool
}

// record stores an attempt's outcome, even if the job has been cancelled. The entry may be nil.
func (s *sender) record(ctx context.Context, id string, entry *lifecycle.Entry, end ending) (*lifecycle.Entry, error) {
	ctx = context.WithoutCancel(ctx)
	for giveUp := time.Now().Add(recordPatience); ; time.Sleep(recordPause) {
		var err error
		if entry == nil {
			entry, err = s.ledger.Load(ctx, id)
		}
		if err == nil {
			entry, err = s.recordOnce(ctx, entry, end)
		}
		// A lookup can recover any other outcome, where there is a log. To forget that the key is void could text the customer twice.
		mustStore := (end.attempt.Unlogged || end.attempt.Posts && end.err != nil && gateway.Classify(end.err).KeyVoid) && s.running.Err() == nil
		if err == nil || errors.Is(err, ledger.ErrNotFound) || errors.Is(err, lifecycle.ErrBadReceipt) || (time.Now().After(giveUp) && !mustStore) {
			return entry, err
		}
	}
}

func (s *sender) recordOnce(ctx context.Context, entry *lifecycle.Entry, end ending) (*lifecycle.Entry, error) {
	if end.err == nil && end.attempt.Unlogged {
		return s.ledger.ChangeFrom(ctx, entry, func(e *lifecycle.Entry) error { return e.AcceptMail(end.receipt) })
	}
	if receipt := end.receipt; end.err == nil {
		adopted, err := s.adopt(ctx, entry, end)
		if !errors.Is(err, lifecycle.ErrBadReceipt) {
			return adopted, err
		}
		s.log.Error("a receipt does not fit the ledger; run `sendonce audit`",
			zap.String("notice_id", entry.ID), tracing.Field(ctx), zap.String("message_id", receipt.MessageID), zap.Error(err))
		end.err, end.retry = &gateway.Error{Class: gateway.Unknown, Detail: err.Error(), KeyVoid: true}, true
		if errors.Is(err, lifecycle.ErrSecondMessage) {
			if err := s.ledger.NoteSecondMessage(ctx, entry.ID, receipt.MessageID); err != nil {
				return nil, err
			}
		}
	}
	return s.ledger.ChangeFrom(ctx, entry, func(e *lifecycle.Entry) error {
		e.Fail(end.attempt, gateway.Classify(end.err), end.retry)
		return nil
	})
}

func (s *sender) adopt(ctx context.Context, entry *lifecycle.Entry, end ending) (*lifecycle.Entry, error) {
	if end.receipt.LookedUp {
		return s.ledger.Adopt(ctx, entry, lifecycle.Evidence{Receipt: end.receipt, Source: lifecycle.FromLookup, Doubt: end.attempt.Doubt})
	}
	return s.ledger.TakeAnswer(ctx, entry, end.receipt)
}

// abandon ends an attempt whose beginning was too slow, or may not have committed. Nothing
// was posted, so the attempt's doubt, if it was stored, is taken back.
func (s *sender) abandon(ctx context.Context, job *river.Job[args], attempt lifecycle.Attempt, cause error) error {
	s.log.Warn("nothing was posted, because the attempt's beginning was slow or failed",
		zap.String("notice_id", job.Args.NoticeID), tracing.Field(ctx), zap.Error(cause))
	unsent := &gateway.Error{Class: gateway.Held, Detail: "the ledger was too slow to begin the attempt"}
	if _, err := s.record(ctx, job.Args.NoticeID, nil, ending{attempt: attempt, err: unsent, retry: true}); err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	return snooze(ctx, time.Second, "Nothing was posted, because the ledger was slow. The job starts again.")
}

// recordPanic leaves the notice in doubt, and passes the panic on to River's error handler.
func (s *sender) recordPanic(ctx context.Context, entry *lifecycle.Entry, attempt lifecycle.Attempt) {
	if cause := recover(); cause != nil {
		// If this fails too, the reconciler takes the notice at its deadline.
		_, _ = s.record(ctx, entry.ID, nil, ending{attempt: attempt, err: errors.New("panic")})
		panic(cause)
	}
}
