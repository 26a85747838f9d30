package pager

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/report"
)

const (
	readTimeout = 10 * time.Second
	// warmUp lets River elect a leader, the reconciler make a pass, and the first text go.
	warmUp = time.Minute
	// linger is how long a condition that comes and goes must be gone before it is resolved.
	linger = time.Minute
)

// watch turns readings into findings. It remembers since when a reading has failed, which no database can tell it.
type watch struct {
	// names are the conditions that PagerDuty hears of.
	names      []string
	readLedger func(context.Context) (report.Status, error)
	writable   func(context.Context) error
	readOutbox func(context.Context) (outbox.Summary, error)
	limits     alarm.Thresholds
	log        *zap.Logger

	keys keys
	// quiet is set if the last reading found everything held back by a catch-up or a move.
	quiet bool

	ledgerDown *time.Time
	writesDown *time.Time
	outboxDown *time.Time
	// wokeAt is the first reading after a start, an outage or a halt. inherited names the alarms which that stop may have caused.
	wokeAt    time.Time
	inherited []string
	lastSeen  map[string]time.Time
}

// findings leave out a condition that cannot be judged now, so that its incident stays as it is.
type findings struct {
	firing []alarm.Alarm
	// clear lists the incidents that may be resolved.
	clear []string
}

func (w *watch) look(ctx context.Context, now time.Time) findings {
	status, err := read(ctx, w.readLedger)
	if err != nil {
		w.noteFailure(ctx, &w.ledgerDown, now, "the pager cannot read the ledger", err)
		return findings{firing: alarm.EvaluateDatabase(now.Sub(*w.ledgerDown))}
	}
	w.keys.follow(status)
	// While the database takes no writes, any other alarm may only be an effect of that, so none is judged.
	if err := w.checkWrites(ctx); errors.Is(err, postgres.ErrNoWrites) {
		w.noteFailure(ctx, &w.writesDown, now, "the pager finds that the database takes no writes", err)
		w.ledgerDown = nil
		return findings{firing: alarm.EvaluateWrites(now.Sub(*w.writesDown), err), clear: []string{alarm.DatabaseUnreachable}}
	} else if err != nil && w.writesDown != nil {
		return findings{}
	}
	woke := w.wokeAt.IsZero() || lasted(w.ledgerDown, now) >= alarm.DatabaseGrace || lasted(w.writesDown, now) >= alarm.Grace
	wasQuiet := w.quiet
	w.ledgerDown, w.writesDown, w.quiet = nil, nil, status.Home.Quiet()

	alarms := append(alarm.Evaluate(status, w.limits), w.lookAtOutbox(ctx, now)...)
	if w.quiet {
		// Any other alarm may be the original's, or have an incident already.
		alarms = slices.DeleteFunc(alarms, func(a alarm.Alarm) bool { return !ofHome(a.Name) })
	}
	if goesOn := wasQuiet && !w.quiet; woke || goesOn {
		w.wokeAt, w.inherited = now, explainedByStop(goesOn || alarm.Has(alarms, alarm.ReconcilerSilent))
	}
	w.inherited = slices.DeleteFunc(w.inherited, func(name string) bool {
		return !alarm.Has(alarms, name) || now.Sub(w.wokeAt) >= warmUp
	})
	alarm.Sort(alarms)
	var seen findings
	for _, a := range alarms {
		if w.lastSeen[incident(a)] = now; slices.Contains(w.names, a.Name) && !slices.Contains(w.inherited, a.Name) {
			seen.firing = append(seen.firing, a)
		}
	}
	seen.clear = slices.DeleteFunc(w.incidents(status), func(key string) bool {
		name, _, _ := strings.Cut(key, "/")
		unread := w.outboxDown != nil && (name == alarm.OutboxStalled || name == alarm.UnreadableInput)
		firing := slices.ContainsFunc(alarms, func(a alarm.Alarm) bool { return incident(a) == key })
		return firing || unread || !slices.Contains(w.names, name) || (flickers(name) && now.Sub(w.lastSeen[key]) < linger)
	})
	return seen
}

func (w *watch) checkWrites(ctx context.Context) error {
	if w.writable == nil {
		return nil
	}
	return w.writable(ctx)
}

func lasted(since *time.Time, now time.Time) time.Duration {
	if since == nil {
		return 0
	}
	return now.Sub(*since)
}

// incidents lists all that may be open, among them those of a brand that has since left the settings.
func (w *watch) incidents(status report.Status) []string {
	others := slices.Collect(maps.Keys(w.lastSeen))
	for _, name := range w.names {
		if status.Routed() && alarm.Named(name).ByBrand {
			for _, brand := range status.Brands {
				others = append(others, incident(alarm.Alarm{Name: name, Brand: brand.Name}))
			}
		}
	}
	slices.Sort(others)
	return slices.Concat(w.names, slices.DeleteFunc(slices.Compact(others), func(key string) bool { return slices.Contains(w.names, key) }))
}

// flickers reports whether the condition must be gone for linger before it is resolved. Every warning must, since nobody waits for its resolve.
func flickers(name string) bool {
	condition := alarm.Named(name)
	return condition.Flickers || condition.Severity == alarm.Warning
}

func (w *watch) lookAtOutbox(ctx context.Context, now time.Time) []alarm.Alarm {
	if w.readOutbox == nil {
		return nil
	}
	summary, err := read(ctx, w.readOutbox)
	if err != nil {
		w.noteFailure(ctx, &w.outboxDown, now, "the pager cannot read the outbox", err)
		return alarm.EvaluateOutbox(now, alarm.OutboxStatus{UnreadableSince: w.outboxDown})
	}
	w.outboxDown = nil
	return alarm.EvaluateOutbox(now, alarm.OutboxOf(summary, w.quiet))
}

func (w *watch) noteFailure(ctx context.Context, since **time.Time, now time.Time, message string, err error) {
	if *since == nil {
		*since = &now
		if ctx.Err() == nil {
			w.log.Warn(message, zap.Error(err))
		}
	}
}

// explainedByStop names the alarms that running again may mend. Doubt is among them only if nobody was looking it up.
func explainedByStop(noLookups bool) []string {
	names := alarm.Where(func(c alarm.Condition) bool { return c.AfterStop })
	if noLookups {
		names = append(names, alarm.UnconfirmedBacklog, alarm.UnconfirmedOld)
	}
	return names
}

func read[T report.Status | outbox.Summary](ctx context.Context, from func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return from(ctx)
}
