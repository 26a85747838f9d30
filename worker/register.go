package worker

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/mail"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// Config is what the send job needs. The sendonce command fills it in.
type Config struct {
	// Replica is the id under which this process publishes its settings. If it is empty, no other passes it a notice.
	Replica string
	Ledger  *ledger.Ledger
	// Gateway is the only route, unless there are Routes.
	Gateway gateway.Gateway
	Routes  routing.Table
	Rules   policy.Rules
	// Templates may be nil.
	Templates *templates.Set
	Gaps      *lookup.Gaps
	// Heard has a channel for each route, which is closed once the route may post: its replies have been read.
	Heard map[*routing.Route]chan struct{}
	// OutboxSwept reports whether the outbox has been gone through in that era of the ledger. It may be nil.
	OutboxSwept func(era string) bool
	// Mail is nil where email is not set up.
	Mail *mail.Client
	// Concurrency is the most posts in flight on each route.
	Concurrency int
	// Rate is the most posts a second on each route. Zero is no limit.
	Rate float64
	// DailyLimits is the most messages in 24 hours, for the brands that have a limit.
	DailyLimits map[string]int
	// Observe is told of each call of the gateway: "receipt" or the error's class, and how long it took.
	Observe func(outcome string, took time.Duration)
	// ObserveRoute is told the same outcome with the route's name. It may be nil.
	ObserveRoute func(route, outcome string)
	Log          *zap.Logger
	// Tracer may be nil.
	Tracer *tracing.Tracer
}

// Register adds the send job, its queues and the error handler to a River configuration that
// has its ID, Workers and Queues. Once ctx ends, jobs that wait for a permit return to the queue.
func Register(ctx context.Context, into *river.Config, config Config) {
	if len(config.Routes.Routes) == 0 {
		config.Routes = routing.Single(config.Gateway)
	}
	s := &sender{
		running: ctx, replica: config.Replica, ledger: config.Ledger, routes: config.Routes, rules: config.Rules, templates: config.Templates,
		timeout: config.Ledger.Timing().AttemptTimeout, gates: map[*routing.Route]*gate{}, gaps: config.Gaps, heard: config.Heard, log: config.Log, tracer: config.Tracer,
		outboxSwept: config.OutboxSwept,
	}
	for _, route := range config.Routes.Routes {
		s.gates[route] = newTextGate(ctx, into.ID, route, config)
	}
	s.channels = map[notice.Channel]channel{notice.SMS: texts{s}, notice.Email: newMails(s, into.ID, config)}
	s.allowances = newAllowances(into.ID, config)
	river.AddWorker(into.Workers, registered{s})
	into.ErrorHandler = errorHandler{ledger: config.Ledger, log: config.Log}
	addQueues(into.Queues, config)
}
