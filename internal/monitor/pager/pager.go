// Package pager opens and resolves PagerDuty incidents for the conditions in package alarm.
// It runs outside River and stores nothing, so it works when the jobs or the database do not.
package pager

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

const (
	// remindEvery bounds how long another replica's resolve, or a person's, can silence a live condition.
	remindEvery = 5 * time.Minute
	// PagerDuty takes about 120 events a minute for a key, from all replicas together.
	eventsPerMinute = 6
	reserve         = 6
	firstRetry      = time.Second
	longestRetry    = time.Minute
)

// Config is what a pager needs.
type Config struct {
	EventsURL  string
	RoutingKey string
	// Installation and PublicURL are the same in every replica, and differ between installations that may share a routing key.
	// Installation serves until the ledger has been read.
	Installation, PublicURL string
	// Database is the ledger's address, which tells a copy of its disk from the original.
	Database string
	// Source tells the person paged which installation it is.
	Source string
	// ConsoleURL is empty if the service has no public address.
	ConsoleURL string
	Thresholds alarm.Thresholds
	// Warnings sends those too.
	Warnings bool
	Ledger   func(context.Context) (report.Status, error)
	// Writable returns a postgres.ErrNoWrites while the database takes none. It may be nil.
	Writable func(context.Context) error
	// Outbox is nil when the outbox is off.
	Outbox func(context.Context) (outbox.Summary, error)
	Log    *zap.Logger
}

// Pager is one replica's pager.
type Pager struct {
	watch     watch
	pagerDuty pagerDuty
	log       *zap.Logger
	now       func() time.Time

	// told is what PagerDuty last took from us, by key. A condition without an entry may have an incident,
	// from before a restart or from a post whose answer was lost.
	told    map[string]telling
	budget  *rate.Limiter
	backoff time.Duration
	retryAt time.Time
}

type telling struct {
	incident        string
	firing, standIn bool
	at              time.Time
}

// New returns a pager that has told PagerDuty nothing yet.
func New(config Config) *Pager {
	names := alarm.Pages()
	if config.Warnings {
		names = alarm.Names()
	}
	return &Pager{
		watch: watch{
			names: names, readLedger: config.Ledger, writable: config.Writable, readOutbox: config.Outbox, limits: config.Thresholds, log: config.Log,
			lastSeen: map[string]time.Time{}, keys: keys{installation: config.Installation, publicURL: config.PublicURL, database: config.Database},
		},
		pagerDuty: pagerDuty{url: config.EventsURL, routingKey: config.RoutingKey, source: config.Source, consoleURL: config.ConsoleURL},
		log:       config.Log, now: time.Now, told: map[string]telling{},
		// The burst lets a start resolve every condition and then raise each.
		budget: rate.NewLimiter(rate.Every(time.Minute/eventsPerMinute), 2*len(names)),
	}
}

// Run checks at once and then at each interval, until ctx ends. Stopping resolves nothing.
func (p *Pager) Run(ctx context.Context, every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		p.check(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// check tells PagerDuty what has changed, triggers first. Whatever it cannot send, the next check finds again.
func (p *Pager) check(ctx context.Context) {
	seen, keys := p.watch.look(ctx, p.now()), &p.watch.keys
	for _, firing := range seen.firing {
		key := keys.of(incident(firing))
		if last := p.told[key]; !last.firing || p.now().Sub(last.at) >= remindEvery {
			p.tell(ctx, incident(firing), p.pagerDuty.trigger(key, firing))
		}
	}
	for _, name := range seen.clear {
		if p.told[keys.of(name)].firing {
			p.tell(ctx, name, p.pagerDuty.resolve(keys.of(name)))
		}
	}
	// Once a halt is over, its stand-in keys are resolved. Any alarm that still holds was raised above under its usual key.
	for key, last := range p.told {
		if last.firing && last.standIn && !keys.halted {
			p.tell(ctx, last.incident, p.pagerDuty.resolve(key))
		}
	}
	// Resolve the incidents that may be open without our knowing. With many brands these would use up the budget, so some is kept for a new page.
	for _, name := range seen.clear {
		if _, known := p.told[keys.of(name)]; !known && !keys.standsIn(name) && (!strings.Contains(name, "/") || p.budget.TokensAt(p.now()) >= reserve) {
			p.tell(ctx, name, p.pagerDuty.resolve(keys.of(name)))
		}
	}
}

func (p *Pager) tell(ctx context.Context, name string, e event) {
	if now := p.now(); ctx.Err() != nil || now.Before(p.retryAt) || !p.budget.AllowN(now, 1) {
		return
	}
	log := p.log.With(zap.String("alarm", name), zap.String("action", e.Action))
	firing, wasFiring := e.Action == actionTrigger, p.told[e.DedupKey].firing
	// A key that was used only during a halt cannot be worked out again, so its entry stays until the resolve gets through.
	if firing || !p.told[e.DedupKey].standIn {
		delete(p.told, e.DedupKey)
	}

	switch err := p.pagerDuty.post(ctx, e); {
	case errors.Is(err, errRefused):
		log.Error("PagerDuty refused an event: check PAGERDUTY_ROUTING_KEY and PAGERDUTY_EVENTS_URL", zap.Error(err))
	case err != nil:
		p.backoff = backoff.Next(p.backoff, firstRetry, longestRetry)
		p.retryAt = p.now().Add(p.backoff)
		if ctx.Err() == nil {
			log.Warn("PagerDuty did not take an event, which will be sent again", zap.Error(err))
		}
		return
	case firing && !wasFiring:
		log.Warn("paged", zap.String("severity", string(e.Payload.Severity)), zap.String("summary", e.Payload.Summary))
	case wasFiring && !firing:
		log.Info("resolved a page")
	}
	p.told[e.DedupKey], p.backoff = telling{incident: name, firing: firing, standIn: p.watch.keys.standsIn(name), at: p.now()}, 0
}
