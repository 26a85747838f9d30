package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

// Outcomes are gauges, because a notice leaves "accepted" when it is delivered, and "absent" on a late receipt.
var (
	openNotices     = describe("open_notices", "Notices without an outcome, by state.", "state")
	oldestOpen      = describe("oldest_open_timestamp_seconds", "When the oldest pending notice arrived, or the oldest in doubt was first posted.", "state")
	closedNotices   = describe("closed_notices", "Notices with an outcome, by their present state and reason.", "state", "reason")
	recentClosed    = describe("recent_closed_notices", "Notices closed in the last 30 minutes, by their present state.", "state")
	recentAbsent    = describe("recent_absent_notices", "Notices closed as absent in the last 30 minutes.")
	dueNotices      = describe("due_notices", "Pending notices whose time has come.")
	oldestDue       = describe("oldest_due_timestamp_seconds", "Since when the oldest due notice has been due.")
	longUnconfirmed = describe("long_unconfirmed_notices", "Unconfirmed notices first posted over five minutes ago.")
	lastProgress    = describe("last_progress_timestamp_seconds", "When a notice was last sent, refused or blocked, if within the hour.")
	paused          = describe("paused", "1 while an operator has paused sending.")
	openBreakers    = describe("open_breakers", "Processes whose breaker is open.")
	lastPass        = describe("reconciler_last_pass_timestamp_seconds", "When the reconciler last finished a pass.")
	unreadableJobs  = describe("unreadable_jobs", "River jobs set aside because this build cannot read them.")
	pageCount       = describe("page_threshold_notices", "SENDONCE_PAGE_COUNT.")
	pageAge         = describe("page_threshold_seconds", "SENDONCE_PAGE_AGE.")
	outboxUp        = describe("outbox_up", "1 if this scrape could read the outbox.")
	outboxWaiting   = describe("outbox_waiting_rows", "Outbox rows whose notice the ledger does not hold yet.")
	outboxStuck     = describe("outbox_stuck_rows", "Outbox rows that were refused or cannot be read.")
	outboxOldest    = describe("outbox_oldest_timestamp_seconds", "When the oldest waiting outbox row was written.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sendonce_"+name, help, labels, nil)
}

// reading is what one scrape read.
type reading struct {
	status   ledger.Status
	limits   alarm.Thresholds
	outboxOn bool
	// outbox is nil if it could not be read.
	outbox *outbox.Summary
}

func (r reading) collect(to chan<- prometheus.Metric) {
	out, status := gauges(to), r.status
	for _, state := range notice.States() {
		switch {
		case !state.Closed():
			out.count(openNotices, status.Counts[state], string(state))
			continue
		case state == notice.NotSent:
			for _, reason := range notice.NotSentReasons() {
				out.count(closedNotices, status.NotSent[reason], string(state), string(reason))
			}
		default:
			out.count(closedNotices, status.Counts[state], string(state), "")
		}
		out.count(recentClosed, status.Recent[state], string(state))
	}
	out.instant(oldestOpen, status.OldestPending, string(notice.Pending))
	out.instant(oldestOpen, status.OldestSending, string(notice.Sending))
	out.instant(oldestOpen, status.OldestUnconfirmed, string(notice.Unconfirmed))
	out.count(recentAbsent, status.RecentAbsent)
	out.count(dueNotices, status.Due)
	out.instant(oldestDue, status.OldestDue)
	out.count(longUnconfirmed, status.LongUnconfirmed)
	out.instant(lastProgress, status.LastProgress)
	out.flag(paused, status.PausedAt != nil)
	out.count(openBreakers, int64(len(status.Holds)))
	out.instant(lastPass, &status.ReconciledAt)
	out.count(unreadableJobs, status.UnreadableJobs)
	out.count(pageCount, int64(r.limits.PageCount))
	out.value(pageAge, r.limits.PageAge.Seconds())

	if r.outboxOn {
		out.flag(outboxUp, r.outbox != nil)
	}
	if r.outbox != nil {
		out.count(outboxWaiting, r.outbox.Waiting)
		out.count(outboxStuck, r.outbox.Stuck)
		out.instant(outboxOldest, r.outbox.Oldest)
	}
}

type gauges chan<- prometheus.Metric

func (g gauges) value(desc *prometheus.Desc, value float64, labels ...string) {
	g <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (g gauges) count(desc *prometheus.Desc, n int64, labels ...string) {
	g.value(desc, float64(n), labels...)
}

func (g gauges) flag(desc *prometheus.Desc, on bool) {
	if on {
		g.value(desc, 1)
	} else {
		g.value(desc, 0)
	}
}

// instant leaves the series out when there is no such time, because zero would be very old.
func (g gauges) instant(desc *prometheus.Desc, at *time.Time, labels ...string) {
	if at != nil {
		g.value(desc, float64(at.UnixMilli())/1000, labels...)
	}
}
