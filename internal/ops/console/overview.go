package console

import (
	"context"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

const (
	newestShown = 8
	// The outbox may be in another database, whose outage must not take the overview with it.
	outboxTimeout = 3 * time.Second
)

type overviewPage struct {
	frame
	Status ledger.Status
	Alarms []alarm.Alarm
	Chart  chart
	Newest []ledger.Record

	// Outbox is nil if it is off or unread.
	Outbox       *outbox.Summary
	OutboxUnread bool
}

func (c *console) overview(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	page := overviewPage{frame: frameFor(r, "Overview", "overview")}
	var err error
	if page.Status, err = c.Ledger.Status(ctx); err != nil {
		return err
	}
	hours, err := c.Ledger.LastDay(ctx)
	if err != nil {
		return err
	}
	newest, err := c.Ledger.List(ctx, ledger.Filter{}, newestShown, "")
	if err != nil {
		return err
	}
	page.Alarms, page.Chart, page.Newest = alarm.Evaluate(page.Status, c.Thresholds), newChart(hours), newest.Notices

	if c.Outbox != nil {
		ctx, cancel := context.WithTimeout(ctx, outboxTimeout)
		defer cancel()
		if summary, err := c.Outbox.Summary(ctx); err != nil {
			c.Log.Warn("the console could not read the outbox", zap.Error(err))
			page.OutboxUnread = true
		} else {
			page.Outbox = &summary
			page.Alarms = append(page.Alarms, alarm.EvaluateOutbox(page.Status.Now, alarm.OutboxStatus{Waiting: summary.Waiting, Oldest: summary.Oldest})...)
		}
	}
	return render(w, http.StatusOK, "overview", page)
}

// Waiting counts the customers whose text has not gone, wherever their notice is.
func (p overviewPage) Waiting() int64 {
	if p.Outbox == nil {
		return p.Count(notice.Pending)
	}
	return p.Count(notice.Pending) + p.Outbox.Waiting
}

func (p overviewPage) Count(state notice.State) int64 { return p.Status.Counts[state] }

// Later counts the pending notices whose time has not come.
func (p overviewPage) Later() int64 { return p.Count(notice.Pending) - p.Status.Due }

// Calm reports whether the page has nothing to warn of.
func (p overviewPage) Calm() bool {
	return len(p.Alarms) == 0 && p.Status.PausedAt == nil && len(p.Status.Holds) == 0 && p.Status.UnreadableJobs == 0 &&
		!p.OutboxUnread && (p.Outbox == nil || p.Outbox.Stuck == 0)
}
