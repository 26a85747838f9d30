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
	"github.com/sendonce/sendonce/internal/mail"
)

// workMail is Work for a mail. Only a pending mail begins an attempt, and only proof that
// nothing left makes it pending again, so one that may have gone is never repeated.
func (s *sender) workMail(ctx context.Context, job *river.Job[args]) error {
	giveUp := time.Now().Add(lifecycle.MaxPermitWait)
	entry, err := s.screenMail(ctx, job)
	if err != nil {
		return err
	}
	if refusal := s.mail.breaker.hold(entry); refusal != nil {
		return s.holdMail(ctx, job, refusal, func() time.Duration { return mailPoll(entry) })
	}
	// The sign-in comes before the attempt, so that a server which is down costs none and puts nothing in doubt.
	session, failure := s.mail.open(ctx)
	if failure != nil {
		// It keeps its worker while the server is down, so that River fetches no more and the backlog lies untouched.
		return s.holdMail(ctx, job, failure, func() time.Duration {
			s.mail.awaitRecovery(ctx, giveUp)
			return 0
		})
	}
	defer session.Close()
	// The rules are checked just before the mail leaves, and a sign-in can be slow.
	if entry, err = s.screenMail(ctx, job); err != nil {
		return err
	}

	// Commit the doubt before sending. Whatever happens after this, the ledger knows that a mail may exist.
	started := time.Now()
	attempt, err := entry.BeginMail(job.ID)
	if err != nil {
		return startAgain(ctx)
	}
	switch err := s.ledger.Save(ctx, entry); {
	case errors.Is(err, ledger.ErrStale):
		return startAgain(ctx)
	case errors.Is(err, ledger.ErrLocked):
		return s.ledgerDown(ctx, job, err)
	case err != nil || time.Since(started) > s.timeout:
		return s.abandon(ctx, job, attempt, err)
	}

	ctx = context.WithoutCancel(ctx)
	defer s.recordPanic(ctx, entry, attempt)
	receipt, sendErr := s.sendMail(ctx, session, entry, attempt)

	entry, err = s.record(ctx, entry.ID, nil, ending{attempt: attempt, receipt: receipt, err: sendErr})
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	return s.finish(ctx, job, entry, sendErr)
}

// sendMail keeps the attempt alive in the ledger for as long as the server takes. A shutdown stops it only before the final dot.
func (s *sender) sendMail(ctx context.Context, session *mail.Session, entry *lifecycle.Entry, attempt lifecycle.Attempt) (gateway.Receipt, error) {
	renewing, stopRenewing := context.WithCancel(ctx)
	defer stopRenewing()
	go func() {
		for sleep(renewing, renewing, lifecycle.MailRenewal) {
			_, err := s.ledger.Change(renewing, entry.ID, func(e *lifecycle.Entry) error {
				e.RenewMail(attempt)
				return nil
			})
			if err != nil && renewing.Err() == nil {
				s.log.Warn("a slow mail may be shown as unconfirmed until its server answers", zap.String("notice_id", entry.ID), zap.Error(err))
			}
		}
	}()
	receipt, err := session.Send(s.running, mail.Message{
		NoticeID: entry.ID, Brand: entry.Brand, To: entry.Email, Subject: entry.Mail.Subject, Body: entry.Words(),
	})
	s.mail.observe(err)
	s.mail.breaker.observe(entry, gateway.Classify(err))
	return receipt, err
}

// holdMail says why a mail waits with no attempt begun. It then calls wait, and puts the job off by what that returns.
func (s *sender) holdMail(ctx context.Context, job *river.Job[args], failure *gateway.Error, wait func() time.Duration) error {
	if ctx.Err() != nil || s.running.Err() != nil {
		return snooze(ctx, 0, "pending: the job was stopped before the mail left.")
	}
	_, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *lifecycle.Entry) error {
		e.HoldMail(failure)
		return nil
	})
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	return snooze(ctx, wait(), "pending: nothing was sent ("+failure.Detail+"). It will be tried again.")
}
