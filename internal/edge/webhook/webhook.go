// Package webhook posts outcomes, replies and refused outbox rows to the order service, as Standard Webhooks specifies.
//
// The ledger writes an outcome's job in the commit that changes the state, so none is missed.
// The jobs have queues of their own, so a dead receiver never slows sending.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/tracing"
)

const (
	concurrency = 50
	// River is not notified of these jobs, so each waits for a poll.
	pollInterval = 250 * time.Millisecond
	// fetchCooldown keeps a receiver that refuses at once from taking the database away from sending.
	fetchCooldown = 50 * time.Millisecond
	// The pauses double from a second up to maxPause, so the 25 attempts that River gives a job outlast a weekend.
	maxPause = 8 * time.Hour
	// stopGrace lets a healthy receiver answer during a stop, which spares it a repeat.
	stopGrace = time.Second
)

// Config says where events go. With no URL, this process works no webhook.
type Config struct {
	URL string
	// Secrets each sign every post.
	Secrets []string
	// Notices, Replies and Outbox choose the events that this process posts.
	Notices bool
	Replies bool
	Outbox  bool
	// Allowed is false while the ledger may be a copy, which must announce nothing.
	Allowed func() bool
	Ledger  *ledger.Ledger
	Health  *channel.Reporter
	Log     *zap.Logger
	// Tracer may be nil.
	Tracer *tracing.Tracer
}

// Register adds the jobs to a River configuration. Soon after ctx ends, posts in flight are
// abandoned and their jobs return to the queue.
func Register(ctx context.Context, into *river.Config, config Config) error {
	c := &courier{running: ctx, allowed: config.Allowed, ledger: config.Ledger, health: config.Health, log: config.Log, tracer: config.Tracer, complaint: rate.Sometimes{Interval: time.Minute}}
	// The workers are added even without a URL. As River's leader, this process would discard a stuck job of a kind it does not know.
	river.AddWorker(into.Workers, &worker[outcome]{courier: c})
	river.AddWorker(into.Workers, &worker[refusal]{courier: c})
	river.AddWorker(into.Workers, &worker[reply]{courier: c})
	if config.URL == "" {
		return nil
	}
	var err error
	if c.receiver, err = newReceiver(config.URL, config.Secrets...); err != nil {
		return err
	}
	if config.Notices {
		into.Queues[rivertable.WebhookQueue] = river.QueueConfig{MaxWorkers: concurrency, FetchPollInterval: pollInterval, FetchCooldown: fetchCooldown}
	}
	if config.Replies {
		into.Queues[rivertable.ReplyWebhookQueue] = river.QueueConfig{MaxWorkers: concurrency, FetchCooldown: fetchCooldown}
	}
	if config.Outbox {
		into.Queues[rivertable.OutboxWebhookQueue] = river.QueueConfig{MaxWorkers: concurrency, FetchCooldown: fetchCooldown}
	}
	return nil
}

// courier is what the workers of all kinds share.
type courier struct {
	running   context.Context
	allowed   func() bool
	receiver  *receiver
	ledger    *ledger.Ledger
	health    *channel.Reporter
	log       *zap.Logger
	tracer    *tracing.Tracer
	complaint rate.Sometimes
}

type worker[T args] struct {
	river.WorkerDefaults[T]
	*courier
}

// Work posts one event.
// It snoozes, which spends no attempt, while posting is not allowed, the receiver has asked for a rest, or the process is stopping.
func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	if !w.allowed() {
		// Waiting here keeps River from fetching the rest of the backlog. The job then starts over, as it may have been dropped meanwhile.
		select {
		case <-time.After(time.Second):
		case <-w.running.Done():
		}
		return river.JobSnooze(0)
	}
	body, err := job.Args.body(ctx, w.ledger, job.CreatedAt)
	if err != nil {
		return err
	}
	if rest := w.receiver.rest(); rest > 0 {
		return river.JobSnooze(jitter(rest))
	}
	ctx, span := w.tracer.Start(ctx, "webhook")
	defer span.End()
	if err := w.joinTrace(ctx, job.Args); err != nil {
		return err
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	defer context.AfterFunc(w.running, func() { time.AfterFunc(stopGrace, abandon) })()

	if err = w.receiver.post(ctx, job.Args.id(), body); err == nil {
		w.health.Worked()
		return nil
	}
	if w.running.Err() != nil {
		return river.JobSnooze(time.Second)
	}
	w.health.Failed(err.Error())
	tracing.Fail(ctx, err)
	switch {
	case errors.Is(err, errGone):
		w.stopPosting(ctx)
		return river.JobSnooze(goneRest)
	case job.Attempt >= job.MaxAttempts:
		w.log.Error("gave up on a webhook; River UI can retry its job", job.Args.logField(), tracing.Field(ctx), zap.Error(err))
		return fmt.Errorf("given up: %w", err)
	}
	w.complaint.Do(func() {
		w.log.Warn("webhooks are failing; each is retried for three days", job.Args.logField(), tracing.Field(ctx), zap.Error(err))
	})
	return err
}

// joinTrace reads an outcome's notice, which names its trace. With tracing off, that read is spared.
func (w *worker[T]) joinTrace(ctx context.Context, event T) error {
	if w.tracer == nil {
		return nil
	}
	told, ofNotice := args(event).(outcome)
	if !ofNotice {
		return nil
	}
	entry, err := w.ledger.Load(ctx, told.NoticeID)
	tracing.Note(ctx, entry)
	return err
}

// stopPosting stops every replica. If that cannot be stored, the next post gets the same answer and tries again.
func (c *courier) stopPosting(ctx context.Context) {
	err := rivertable.Of(c.ledger).SuspendWebhooks(ctx)
	c.complaint.Do(func() {
		c.log.Warn("the webhook receiver answered 410 Gone; events wait until a replica starts or their queue is resumed", zap.Error(err))
	})
}

func (w *worker[T]) NextRetry(job *river.Job[T]) time.Time {
	pause := pauseAfter(job.Attempt)
	if w.receiver != nil { // River's leader also asks, for a stuck job, and may have no URL.
		pause = max(pause, w.receiver.rest())
	}
	return time.Now().Add(jitter(pause))
}

// jitter adds up to a tenth, so that a receiver which comes back is not met by everything at once.
func jitter(pause time.Duration) time.Duration { return pause + rand.N(pause/10+1) }

func pauseAfter(attempt int) time.Duration {
	return backoff.Doubled(time.Second, attempt-1, maxPause)
}
