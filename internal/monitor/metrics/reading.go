package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// Outcomes are gauges, because a notice leaves "accepted" when it is delivered, and "absent" on a late receipt.
var (
	openNotices      = describe("open_notices", "Notices without an outcome, by state.", "state")
	oldestOpen       = describe("oldest_open_timestamp_seconds", "When the oldest pending notice arrived, or the oldest in doubt was first posted.", "state")
	closedNotices    = describe("closed_notices", "Notices with an outcome, by their present state and reason.", "state", "reason")
	recentClosed     = describe("recent_closed_notices", "Notices closed in the last 30 minutes, by their present state.", "state")
	recentAbsent     = describe("recent_absent_notices", "Notices closed as absent in the last 30 minutes.")
	dueNotices       = describe("due_notices", "Pending notices whose time has come.")
	oldestDue        = describe("oldest_due_timestamp_seconds", "Since when the oldest due notice has been due.")
	longUnconfirmed  = describe("long_unconfirmed_notices", "Unconfirmed notices first posted over five minutes ago.")
	lastProgress     = describe("last_progress_timestamp_seconds", "When a notice was last sent, refused or blocked, if within the hour.")
	writable         = describe("database_writable", "0 while this replica cannot write to the database.")
	paused           = describe("paused", "1 while an operator has paused sending.")
	openBreakers     = describe("open_breakers", "Processes that hold a route back: by an open breaker, a speed limit or a refused sender.")
	lastPass         = describe("reconciler_last_pass_timestamp_seconds", "When the reconciler last finished a pass.")
	unreadableJobs   = describe("unreadable_jobs", "River jobs set aside because this build cannot read them.")
	heldNotices      = describe("held_notices", "Pending notices whose last post the gateway held back, by whose fault that is.", "fault")
	oldestHeld       = describe("oldest_held_timestamp_seconds", "Since when the oldest of them has been due.", "fault")
	longDoubts       = describe("doubt_notices", "Unconfirmed notices first posted over five minutes ago, by whether they are stuck or only wait.", "kind")
	oldestDoubt      = describe("oldest_doubt_timestamp_seconds", "When the oldest unconfirmed notice of each kind was first posted.", "kind")
	dayClosed        = describe("day_closed_notices", "Notices closed in the last day, by their present state.", "state")
	untold           = describe("untold_customers", "Customers with no text or mail and none to come, whose notice closed in the last day.", "outcome")
	recentUntold     = describe("recent_untold_customers", "The same for the last 30 minutes.", "outcome")
	missed           = describe("missed_customers", "The last day's untold customers whom a plain resend would reach.")
	secondTexts      = describe("second_text_customers", "Customers found in the last day to have had two texts.")
	overturned       = describe("overturned_notices", "Notices closed as not sent that a late receipt overturned in the last day.")
	pausedQueues     = describe("paused_queues", "River queues that are paused.")
	webhookFailures  = describe("webhook_failures", "Posts to the webhook receiver that have failed since one got through.")
	webhookFailing   = describe("webhook_failing_timestamp_seconds", "When the first of them failed.")
	refusedCallbacks = describe("refused_callbacks", "The gateway's callbacks that we have refused since we took one.")
	pageCount        = describe("page_threshold_notices", "SENDONCE_PAGE_COUNT.")
	pageAge          = describe("page_threshold_seconds", "SENDONCE_PAGE_AGE.")
	outboxUp         = describe("outbox_up", "1 if this scrape could read the outbox.")
	outboxWaiting    = describe("outbox_waiting_rows", "Outbox rows whose notice the ledger does not hold yet.")
	outboxStuck      = describe("outbox_stuck_rows", "Outbox rows that were refused or cannot be read.")
	outboxOldest     = describe("outbox_oldest_timestamp_seconds", "When the oldest waiting outbox row was written.")
)

// otherFault labels every hold that is neither our sender's nor our rate's, such as an outage.
const otherFault gateway.Fault = "other"

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sendonce_"+name, help, labels, nil)
}

// reading is what one scrape read.
type reading struct {
	alarms   []alarm.Alarm
	writeErr error
	status   report.Status
	limits   alarm.Thresholds
	outboxOn bool
	// outbox is nil if it could not be read.
	outbox *outbox.Summary
	// optOuts is nil if they could not be counted.
	optOuts map[string]int64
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
		out.count(dayClosed, status.LastDay[state], string(state))
	}
	out.instant(oldestOpen, status.OldestPending, string(notice.Pending))
	out.instant(oldestOpen, status.OldestSending, string(notice.Sending))
	out.instant(oldestOpen, status.OldestUnconfirmed, string(notice.Unconfirmed))
	out.count(recentAbsent, status.RecentAbsent)
	out.count(dueNotices, status.Due)
	out.instant(oldestDue, status.OldestDue)
	out.count(longUnconfirmed, status.LongUnconfirmed)
	out.instant(lastProgress, status.LastProgress)
	out.flag(writable, r.writeErr == nil)
	out.flag(paused, status.PausedAt != nil)
	out.count(openBreakers, holdingProcesses(status.Holds))
	out.instant(lastPass, &status.ReconciledAt)
	out.count(unreadableJobs, status.UnreadableJobs)
	out.count(pausedQueues, int64(len(status.PausedQueues)))
	out.held(status.Held)
	out.doubts(status)
	out.untold(status.Failures)
	out.count(secondTexts, status.SecondTexts.Count)
	out.count(overturned, status.Overturned.Count)
	out.count(webhookFailures, status.Webhooks.Failures)
	if status.Webhooks.Failures > 0 {
		out.instant(webhookFailing, &status.Webhooks.Since)
	}
	out.count(refusedCallbacks, alarm.RefusedCallbacks(status.Now, status.Callbacks, status.CallbackOwed))
	out.alarms(r.alarms)
	out.home(status.Home)
	out.lacks(status)
	out.mail(status)
	out.replies(status, r.optOuts)
	out.shopify(status)
	out.cost(status)
	for _, brand := range status.Brands {
		out.brand(brand)
	}
	for _, route := range status.Routes {
		out.route(status, route)
	}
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

func (g gauges) held(groups []report.Held) {
	byFault := map[gateway.Fault]report.Held{gateway.FaultSender: {}, gateway.FaultRate: {}, otherFault: {}}
	for _, group := range groups {
		if _, labelled := byFault[group.Fault]; !labelled {
			group.Fault = otherFault
		}
		sum := byFault[group.Fault]
		if sum.Count == 0 || group.Since.Before(sum.Since) {
			sum.Since = group.Since
		}
		sum.Count += group.Count
		byFault[group.Fault] = sum
	}
	for fault, sum := range byFault {
		if g.count(heldNotices, sum.Count, string(fault)); sum.Count > 0 {
			g.instant(oldestHeld, &sum.Since, string(fault))
		}
	}
}

func (g gauges) doubts(status report.Status) {
	stuck, waiting := alarm.SplitDoubts(status)
	for kind, doubts := range map[string]alarm.Doubts{"stuck": stuck, "waiting": waiting} {
		g.count(longDoubts, doubts.Long, kind)
		g.instant(oldestDoubt, doubts.Oldest, kind)
	}
}

func byOutcome(all alarm.Failures) map[string]alarm.Failures {
	groups := map[string]alarm.Failures{string(notice.Undelivered): all.Undelivered()}
	for _, reason := range notice.NotSentReasons() {
		groups[string(reason)] = all.Because(reason)
	}
	return groups
}

func (g gauges) untold(all alarm.Failures) {
	for outcome, failures := range byOutcome(all) {
		g.count(untold, failures.Customers(), outcome)
		g.count(recentUntold, failures.RecentCustomers(), outcome)
	}
	g.count(missed, all.Missed().Customers())
}

func (g gauges) value(desc *prometheus.Desc, value float64, labels ...string) {
	g <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (g gauges) count(desc *prometheus.Desc, n int64, labels ...string) {
	g.value(desc, float64(n), labels...)
}

func (g gauges) flag(desc *prometheus.Desc, on bool, labels ...string) {
	if on {
		g.value(desc, 1, labels...)
	} else {
		g.value(desc, 0, labels...)
	}
}

// instant leaves the series out when there is no such time, because a zero would read as 1970.
func (g gauges) instant(desc *prometheus.Desc, at *time.Time, labels ...string) {
	if at != nil {
		g.value(desc, float64(at.UnixMilli())/1000, labels...)
	}
}
