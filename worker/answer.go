package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// This file turns a notice's state into the job's answer to River. Each answer also
// leaves a sentence on the job's page in River UI: what happened in that run.

// errComplete ends a job successfully from anywhere in it; see registered.Work.
var errComplete = errors.New("the job is complete")

// retryError asks River for the next attempt.
type retryError string

func (e retryError) Error() string { return string(e) }

// cancelError cancels the job, without the prefix that River's own error puts before the text.
type cancelError string

func (e cancelError) Error() string { return string(e) }
func (e cancelError) Unwrap() error { return river.JobCancel(nil) }

// registered is the sender as River sees it.
type registered struct{ *sender }

func (r registered) Work(ctx context.Context, job *river.Job[args]) error {
	ctx, span := r.tracer.Start(ctx, "send")
	defer span.End()
	if err := r.sender.Work(ctx, job); !errors.Is(err, errComplete) {
		return err
	}
	return nil
}

// NextRetry has River retry the job at once, unless finish has delayed it.
func (registered) NextRetry(job *river.Job[args]) time.Time {
	return time.Now().Add(max(time.Until(job.ScheduledAt), 0))
}

// finish answers for a job whose attempt has been recorded.
func (s *sender) finish(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, sendErr error) error {
	tracing.Note(ctx, entry)
	tracing.Fail(ctx, sendErr)
	failure := gateway.Classify(sendErr)
	level := zap.InfoLevel
	if failure == nil {
		level, failure = zap.DebugLevel, &gateway.Error{Class: gateway.Unknown}
	}
	if line := s.log.Check(level, "attempt ended"); line != nil {
		line.Write(zap.String("notice_id", entry.ID), tracing.Field(ctx), zap.String("state", string(entry.State)), zap.String("detail", entry.Detail))
	}

	switch {
	case failure.Class == gateway.Unexpected:
		return fmt.Errorf("%s: an unexpected error; the reconciler will look for the receipt: %w", entry.State, sendErr)
	case entry.State == notice.Pending:
		return s.wait(ctx, job, entry, entry.RetryIn(failure), "pending: nothing was sent ("+entry.Detail+"). It will be tried again.")
	case entry.State != notice.Sending:
		return ended(ctx, job, entry)
	}
	if err := rivertable.Of(s.ledger).RouteJob(ctx, job.ID, rivertable.RetryQueue, entry.AttemptsLeft()); err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	job.MaxAttempts, job.ScheduledAt = job.Attempt+entry.AttemptsLeft(), time.Now().Add(entry.RetryIn(failure))
	return retryError(explain(ctx, "sending: this attempt brought no receipt ("+entry.Detail+"). The next cannot send a second text."))
}

// ended answers for a notice that needs no more of its job.
func ended(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry) error {
	// The job's page keeps these words while the notice moves on, so they speak of the past and advise nothing.
	latest := " Retrying this job sends nothing. The notice may have changed since: see /notices/" + entry.ID + " in the console, or `sendonce show " + entry.ID + "`."
	switch noun := entry.Traits().Noun; {
	case entry.State == notice.Unconfirmed && !entry.Traits().HasLog:
		return cancelJob(ctx, "unconfirmed: when this job ended the "+noun+" might have gone out, so it is not repeated ("+entry.Detail+")."+latest)
	case entry.State == notice.Unconfirmed:
		return cancelJob(ctx, "unconfirmed: when this job ended the "+noun+" might have gone out, and the reconciler took over ("+entry.Detail+")."+latest)
	case entry.State == notice.NotSent:
		return cancelJob(ctx, "not_sent ("+string(entry.Reason)+"): when this job ended no "+noun+" had gone out ("+entry.Detail+")."+latest)
	}
	// A job that completes at its first run needs no words. Any other has some to replace. River's page cuts long ones short.
	if job.Attempt > 1 || len(job.Metadata) > len("{}") {
		explain(ctx, string(entry.State)+" when this job ended; nothing more will be sent.")
	}
	return errComplete
}

// wait puts off a pending notice's job, on its brand's queue or in one of that queue's lanes.
func (s *sender) wait(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, delay time.Duration, sentence string) error {
	if !strings.HasPrefix(job.Queue, rivertable.BrandQueue(entry.Brand)+"|") {
		return s.move(ctx, job, rivertable.PendingQueueOf(entry), delay, sentence)
	}
	return snooze(ctx, delay, sentence)
}

// move has a pending notice's job run next on that queue.
func (s *sender) move(ctx context.Context, job *river.Job[args], queue string, delay time.Duration, sentence string) error {
	if job.Queue != queue {
		if err := rivertable.Of(s.ledger).RouteJob(ctx, job.ID, queue, s.ledger.Timing().Attempts); err != nil {
			return s.ledgerDown(ctx, job, err)
		}
	}
	return snooze(ctx, delay, sentence)
}

// unread answers for a job whose notice could not be read.
func (s *sender) unread(ctx context.Context, job *river.Job[args], err error) error {
	if errors.Is(err, ledger.ErrNotFound) {
		return cancelJob(ctx, "unknown: the ledger has no notice with this id, so nothing was sent.")
	}
	return s.ledgerDown(ctx, job, err)
}

// ledgerDown costs the notice nothing: a snooze spends no attempt.
func (s *sender) ledgerDown(ctx context.Context, job *river.Job[args], err error) error {
	if errors.Is(err, ledger.ErrLocked) {
		return snooze(ctx, 2*time.Second, "Another transaction has locked this notice's row. The job waits for it.")
	}
	s.log.Warn("the ledger did not answer", zap.String("notice_id", job.Args.NoticeID), tracing.Field(ctx), zap.Error(err))
	return snooze(ctx, time.Second, "The ledger did not answer. The job starts again.")
}

func startAgain(ctx context.Context) error {
	return snooze(ctx, 0, "The notice changed meanwhile, so the job starts again.")
}

func snooze(ctx context.Context, delay time.Duration, sentence string) error {
	explain(ctx, "At this job's last run: "+sentence)
	return river.JobSnooze(delay)
}

func cancelJob(ctx context.Context, sentence string) error {
	return cancelError(explain(ctx, sentence))
}

func explain(ctx context.Context, sentence string) string {
	_ = river.RecordOutput(ctx, sentence) // It fails only outside a job, or for a huge output.
	return sentence
}
