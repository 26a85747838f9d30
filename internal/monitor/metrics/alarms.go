package metrics

import (
	"time"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

var raised = describe("alarm", "1 while the alarm is raised. It has a brand if it is about that brand alone.", "name", "brand")

// outage remembers since when each scrape has failed at something, which no database can tell it.
// Scrapes share one read at a time, so it needs no lock.
type outage struct{ since *time.Time }

func (o *outage) note(failed bool, now time.Time) {
	if !failed {
		o.since = nil
	} else if o.since == nil {
		o.since = &now
	}
}

// judge returns the alarms that hold now, by the same judges as the built-in pager's.
func (m *Metrics) judge(seen reading) []alarm.Alarm {
	now := time.Now()
	m.noWrites.note(seen.writeErr != nil, now)
	m.noOutbox.note(seen.outboxOn && seen.outbox == nil, now)

	box := alarm.OutboxStatus{UnreadableSince: m.noOutbox.since}
	if seen.outbox != nil {
		box = alarm.OutboxOf(*seen.outbox, seen.status.Home.Quiet())
	}
	alarms := append(alarm.Evaluate(seen.status, seen.limits), alarm.EvaluateOutbox(now, box)...)
	if since := m.noWrites.since; since != nil {
		alarms = append(alarms, alarm.EvaluateWrites(now.Sub(*since), seen.writeErr)...)
	}
	return alarms
}

// alarms has one series for a name and a brand, though several causes may raise it.
func (g gauges) alarms(alarms []alarm.Alarm) {
	type series struct{ name, brand string }
	on := map[series]bool{}
	for _, name := range scraped() {
		on[series{name: name}] = false
	}
	for _, a := range alarms {
		on[series{a.Name, a.Brand}] = true
	}
	for s, is := range on {
		g.flag(raised, is, s.name, s.brand)
	}
}

// scraped names the alarms that a scrape can report. With no database it fails instead.
func scraped() []string {
	return alarm.Where(func(c alarm.Condition) bool { return c.Name != alarm.DatabaseUnreachable })
}
