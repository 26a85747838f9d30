package pager

import (
	"cmp"
	"context"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

// replica is a pager whose clock and readings the test sets, so that minutes take no time.
type replica struct {
	t     *testing.T
	pager *Pager
	logs  *observer.ObservedLogs
	now   time.Time

	status    report.Status
	silence   time.Duration
	writeErr  error
	ledgerErr error
	outbox    outbox.Summary
	outboxErr error
}

func newReplica(t *testing.T, duty *pagertest.PagerDuty, installation string, warnings bool) *replica {
	core, logs := observer.New(zap.InfoLevel)
	r := &replica{t: t, logs: logs, now: time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)}
	r.pager = New(Config{
		EventsURL: duty.URL, RoutingKey: pagertest.RoutingKey, Installation: installation, Source: installation, Warnings: warnings,
		Thresholds: alarm.Thresholds{PageCount: 25, PageAge: 45 * time.Minute}, Log: zap.New(core),
		Ledger: func(context.Context) (report.Status, error) {
			r.status.Now, r.status.ReconciledAt = r.now, r.now.Add(-r.silence)
			r.status.Installation = cmp.Or(r.status.Installation, installation)
			return r.status, r.ledgerErr
		},
		Writable: func(context.Context) error { return r.writeErr },
		Outbox:   func(context.Context) (outbox.Summary, error) { return r.outbox, r.outboxErr },
	})
	r.pager.now = func() time.Time { return r.now }
	return r
}

// run checks once a second, which is the shortest interval.
func (r *replica) run(d time.Duration) {
	for range d / time.Second {
		r.pager.check(r.t.Context())
		r.now = r.now.Add(time.Second)
	}
}

func (r *replica) hourAgo() *time.Time { return new(r.now.Add(-time.Hour)) }

// setStuck leaves that many notices unconfirmed for ten minutes, behind a log that cannot be read.
func (r *replica) setStuck(count int64) {
	r.status.Doubts = nil
	if count > 0 {
		r.status.Doubts = []report.Doubts{{Awaiting: "log", Count: count, Long: count, Oldest: r.now.Add(-10 * time.Minute)}}
	}
}

func (r *replica) hourOldDoubts() []report.Doubts {
	return []report.Doubts{{Count: 25, Long: 25, Oldest: *r.hourAgo()}}
}

func open(duty *pagertest.PagerDuty) []string {
	var names []string
	for _, incident := range duty.Open() {
		names = append(names, incident.Key[len("sendonce/0123456789abcdef/"):])
	}
	return names
}
