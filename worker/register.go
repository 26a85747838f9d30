package worker

import (
	"context"
	"math"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/policy"
)

// Config is what the send job needs. The sendonce command fills it in.
type Config struct {
	Ledger  *ledger.Ledger
	Gateway gateway.Gateway
	Rules   policy.Rules
	// Concurrency is the most posts in flight.
	Concurrency int
	// Rate is the most posts a second. Zero is no limit.
	Rate float64
	// Observe is told of each call of the gateway: "receipt" or the error's class, and how long it took.
	Observe func(outcome string, took time.Duration)
	Log     *zap.Logger
}

// poll is how often the queues look for jobs that were not announced. A retry is not, and neither is a notice
// offered inside the shop's transaction, because NOTIFY would make the shop's commits wait for each other.
const poll = 250 * time.Millisecond

// Register adds the send job, its queues and the error handler to a River configuration that
// has its ID, Workers and Queues. Once ctx ends, jobs that wait for their turn return to the queue.
func Register(ctx context.Context, into *river.Config, config Config) {
	timeout := config.Ledger.Timing().AttemptTimeout
	river.AddWorker(into.Workers, registered{&sender{
		ledger:  config.Ledger,
		gateway: config.Gateway,
		rules:   config.Rules,
		timeout: timeout,
		gate:    newGate(ctx, into.ID, config),
		observe: config.Observe,
		log:     config.Log,
	}})
	into.ErrorHandler = errorHandler{ledger: config.Ledger, log: config.Log}

	workers := config.Concurrency
	if config.Rate > 0 {
		// Taking more jobs than can start soon would only shuffle the backlog.
		workers = int(min(float64(workers), math.Ceil(config.Rate*(timeout+time.Second).Seconds())))
	}
	into.Queues[ledger.SendQueue] = river.QueueConfig{MaxWorkers: workers, FetchPollInterval: poll}
	into.Queues[ledger.RetryQueue] = river.QueueConfig{MaxWorkers: config.Concurrency, FetchPollInterval: poll}
}
