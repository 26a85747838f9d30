package worker

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/notice"
)

const (
	watchTick = 500 * time.Millisecond
	// watchFor is how long after its last receipt a process looks for dropped messages. An idle one asks nothing.
	watchFor = 10 * time.Minute
	// droppedWithin is long enough for a quiet shop's faults to add up to a run.
	droppedWithin = time.Hour
)

// watcher tells the route what became of posts after they ended. It asks the ledger,
// because a callback or a lookup may reach any replica.
type watcher struct {
	gate    *gate
	config  Config
	started time.Time

	// seen holds the notices whose dropped message the route has been told of.
	seen map[string]bool
	// failing keeps an outage of the ledger to one line of the log.
	failing bool
}

func (w *watcher) run(ctx context.Context) {
	for tick, odd := time.Tick(watchTick), false; ; odd = !odd {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		asking, cancel := context.WithTimeout(ctx, ledgerTimeout)
		err := w.readReceipts(asking)
		if odd {
			err = errors.Join(err, w.readDropped(asking))
			if err != nil && ctx.Err() == nil && !w.failing {
				w.config.Log.Warn("the outcomes of recent posts could not be read", zap.Error(err))
			}
			w.failing = err != nil
		}
		cancel()
	}
}

// readReceipts looks for the late receipts of failed posts, and for the deliveries of a held country's probes.
func (w *watcher) readReceipts(ctx context.Context) error {
	var noticeIDs []string
	w.gate.with(func(route *flow.Route, now time.Time) {
		noticeIDs = append(route.Awaited(now), route.CountryProbes(now)...)
	})
	if len(noticeIDs) == 0 {
		return nil
	}
	messages, err := lookup.Of(w.config.Ledger).Messages(ctx, noticeIDs)
	w.gate.with(func(route *flow.Route, now time.Time) {
		for _, message := range messages {
			w.gate.lastReceipt = now
			if route.Found(now, message.NoticeID); message.State == notice.Delivered {
				route.Delivered(now, message.NoticeID)
			}
		}
	})
	return err
}

// readDropped looks for messages that the gateway took and then dropped, for a fault of our rate or our sender.
func (w *watcher) readDropped(ctx context.Context) error {
	var idle bool
	w.gate.with(func(_ *flow.Route, now time.Time) { idle = now.Sub(w.gate.lastReceipt) > watchFor })
	if idle {
		return nil
	}
	// What failed before this process started may have been mended by the restart.
	dropped, err := lookup.Of(w.config.Ledger).DroppedMessages(ctx, w.gate.via.Name, min(time.Since(w.started), droppedWithin))
	if err != nil {
		return err
	}
	readAt := time.Now()
	if err := w.judgeCountries(ctx, dropped, readAt); err != nil {
		return err
	}

	var overflowed []time.Time
	seen := make(map[string]bool, len(dropped))
	for _, message := range dropped {
		if seen[message.NoticeID] = true; message.Fault == gateway.FaultRate && !w.seen[message.NoticeID] {
			overflowed = append(overflowed, forRoute(message, readAt).AcceptedAt)
		}
	}
	w.seen = seen
	w.gate.with(func(route *flow.Route, now time.Time) { route.Overflowed(now, overflowed) })
	return nil
}

// judgeCountries tells the route of each country that has a new fault of our sender.
func (w *watcher) judgeCountries(ctx context.Context, dropped []lookup.Message, readAt time.Time) error {
	unseen := map[string]int{}
	for _, message := range dropped {
		if message.Fault == gateway.FaultSender && !w.seen[message.NoticeID] {
			unseen[policy.Country(message.To)]++
		}
	}
	for country, count := range unseen {
		var faults []flow.Message
		for _, message := range toCountry(dropped, country, readAt) {
			if message.SenderFault != "" {
				faults = append(faults, message)
			}
		}
		var from time.Time
		var suspect bool
		w.gate.with(func(route *flow.Route, now time.Time) {
			from, suspect = route.SenderFailed(now, country, faults, count)
		})
		if !suspect {
			continue
		}
		inLedger := func(local time.Time) time.Time { return dropped[0].Now.Add(local.Sub(readAt)) }
		around, err := lookup.Of(w.config.Ledger).MessagesBetween(ctx, w.gate.via.Name, policy.CallingCode(country),
			inLedger(from), inLedger(faults[0].AcceptedAt))
		if err != nil {
			return err
		}
		messages := toCountry(around, country, time.Now())
		w.gate.with(func(route *flow.Route, now time.Time) { route.JudgeCountry(now, country, messages) })
	}
	return nil
}

func toCountry(messages []lookup.Message, country string, readAt time.Time) (its []flow.Message) {
	for _, message := range messages {
		if policy.Country(message.To) == country {
			its = append(its, forRoute(message, readAt))
		}
	}
	return its
}

// forRoute moves the message's time from Postgres's clock to ours.
func forRoute(message lookup.Message, readAt time.Time) flow.Message {
	converted := flow.Message{To: message.To, AcceptedAt: readAt.Add(message.AcceptedAt.Sub(message.Now))}
	if message.State == notice.Undelivered && message.Fault == gateway.FaultSender {
		converted.SenderFault = message.Detail
	}
	return converted
}
