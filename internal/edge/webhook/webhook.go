// Package webhook posts each outcome to the order service, signed as Standard Webhooks specifies.
//
// The ledger writes the job in the commit that changes the state, so no outcome is missed.
// The jobs have a queue of their own, so a dead receiver never slows sending.
package webhook

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/internal/ledger"
)

const (
	concurrency = 50
	// Nothing announces these jobs, so each waits for a poll.
	pollInterval = 250 * time.Millisecond
	// fetchCooldown keeps a receiver that refuses at once from taking the database away from sending.
	fetchCooldown = 50 * time.Millisecond
	// The pauses double from a second up to maxPause, so the 25 attempts that River gives a job span a day.
	maxPause = 2 * time.Hour
	// stopGrace lets a healthy receiver answer during a stop, which spares it a repeat.
	stopGrace = time.Second
)

// Config says where outcomes go. With no URL, this process works no webhook.
type Config struct {
	URL    string
	Secret string
	Log    *zap.Logger
}

// Register adds the job to a River configuration. Soon after ctx ends, posts in flight are
// abandoned and their jobs return to the queue.
func Register(ctx context.Context, into *river.Config, config Config) error {
	w := &worker{running: ctx, log: config.Log, complaint: rate.Sometimes{Interval: time.Minute}}
	// Even without a URL: as River's leader, this process would discard a stuck job of a kind it does not know.
	river.AddWorker(into.Workers, w)
	if config.URL == "" {
		return nil
	}
	var err error
	if w.receiver, err = newReceiver(config.URL, config.Secret); err != nil {
		return err
	}
	into.Queues[ledger.WebhookQueue] = river.QueueConfig{MaxWorkers: concurrency, FetchPollInterval: pollInterval, FetchCooldown: fetchCooldown}
	return nil
}

type worker struct {
	river.WorkerDefaults[outcome]
	running   context.Context
	receiver  *receiver
	log       *zap.Logger
	complaint rate.Sometimes
}

func (w *worker) Work(ctx context.Context, job *river.Job[outcome]) error {
	body, err := job.Args.body()
	if err != nil {
		return err
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	defer context.AfterFunc(w.running, func() { time.AfterFunc(stopGrace, abandon) })()

	if err = w.receiver.post(ctx, job.Args.webhookID(), body); err == nil {
		return nil
	}
	if w.running.Err() != nil {
		return river.JobSnooze(time.Second) // Our own stop spends none of the receiver's attempts.
	}
	fields := []zap.Field{zap.String("notice_id", job.Args.NoticeID), zap.Int64("sequence", job.Args.Sequence), zap.Error(err)}
	if job.Attempt >= job.MaxAttempts {
		w.log.Error("gave up on a webhook; the outcome is still in the ledger", fields...)
		return fmt.Errorf("given up: %w", err)
	}
	w.complaint.Do(func() { w.log.Warn("webhooks are failing; each is retried for a day", fields...) })
	return err
}

// NextRetry adds up to a tenth, so that a receiver which comes back is not met by everything at once.
func (w *worker) NextRetry(job *river.Job[outcome]) time.Time {
	pause := pauseAfter(job.Attempt)
	return time.Now().Add(pause + rand.N(pause/10))
}

func pauseAfter(attempt int) time.Duration {
	pause := time.Second
	for ; attempt > 1 && pause < maxPause; attempt-- {
		pause *= 2
	}
	return min(pause, maxPause)
}
