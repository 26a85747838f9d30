package alarm

import (
	"fmt"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/report"
)

// Evaluate returns the ledger's conditions that hold now: pages first, and causes before their effects.
func Evaluate(status report.Status, limits Thresholds) []Alarm {
	j := &judge{Status: status, limits: limits}
	j.home()
	j.sending()
	j.mail()
	j.doubt()
	j.incidents()
	j.outcomes()
	j.channels()
	j.replies()
	j.shopify()
	if j.UnreadableJobs > 0 {
		j.raise(UnreadableInput, "sendonce status", fmt.Sprintf("This build cannot read %s, kept for the next start.", count(j.UnreadableJobs, "job")))
	}
	Sort(j.alarms)
	return j.alarms
}

// judge collects the alarms of one status.
type judge struct {
	report.Status
	limits Thresholds
	alarms []Alarm
}

func (j *judge) raise(name, next, summary string, notices ...Selection) {
	j.alarms = append(j.alarms, newAlarm(name, next, summary, notices...))
}

func (j *judge) incidents() {
	if twice := j.SecondTexts; twice.Count > 0 {
		j.raise(SecondText, "sendonce status", fmt.Sprintf("%s had the same text twice in the last day, the latest found %s ago.",
			count(twice.Count, "customer"), span(j.Now.Sub(twice.Latest))), Selection{IDs: twice.NoticeIDs})
	}
	if late := j.Overturned; late.Count > 0 {
		j.raise(ResendsSuspended, "sendonce status", fmt.Sprintf(
			"A late receipt overturned %s closed as not sent, so the gateway's log may hide messages. That account makes no automatic resends for another %s.",
			count(late.Count, "notice"), span(late.Latest.Add(report.Day).Sub(j.Now))), Selection{IDs: late.NoticeIDs})
	}
}

func (j *judge) channels() {
	if hooks := j.Webhooks; hooks.Failures > 0 && j.Now.Sub(hooks.Since) >= Grace {
		j.raise(WebhooksFailing, "sendonce status", fmt.Sprintf("No webhook has got through for %s: %s.", span(j.Now.Sub(hooks.Since)), hooks.Cause))
	}
	var sentences []string
	for _, route := range j.Routes {
		if refused := RefusedCallbacks(j.Now, route.Callbacks, route.CallbackOwed); refused > 0 {
			sentences = append(sentences, fmt.Sprintf("We refused the last %s%s: %s.",
				count(refused, "status callback"), j.onRoute(route.Name), route.Callbacks.Cause))
		}
	}
	if len(sentences) > 0 {
		j.raise(CallbacksRefused, "sendonce doctor", strings.Join(sentences, " ")+" Outcomes wait for lookups and polls.")
	}
}

func (j *judge) replies() {
	if unread := age(j.Now, j.Replies.UnreadSince); unread >= UnreadLimit {
		j.raise(RepliesUnread, "sendonce doctor", fmt.Sprintf("The replies to %s could not be read from the gateway's log for %s, so a STOP may be missed.",
			count(j.Replies.UnreadSenders, "sender"), span(unread)))
	}
}

// shopify only warns, because anyone can post a wrong signature.
func (j *judge) shopify() {
	var sentences []string
	for _, brand := range j.Brands {
		if trouble := brand.Shopify; trouble.Failures > 0 && j.Now.Sub(trouble.Since) >= Grace {
			sentences = append(sentences, fmt.Sprintf("We refused the last %s to /shopify/%s: %s.", count(trouble.Failures, "webhook"), brand.Name, trouble.Cause))
		}
	}
	if len(sentences) > 0 {
		j.raise(ShopifyRefused, "sendonce doctor", strings.Join(sentences, " ")+" Shopify tries each again for four hours, and then its customer is not told.")
	}
	var untold []string
	for _, skip := range j.ShopifySkips {
		if since := j.Now.Sub(skip.LastAt); skip.Cause.LeavesUntold() && since < report.Day {
			untold = append(untold, fmt.Sprintf("A parcel posted to /shopify/%s %s ago was skipped for %s.", skip.Brand, span(since), skip.Cause.Words()))
		}
	}
	if len(untold) > 0 {
		j.raise(UnreadableInput, "sendonce status", strings.Join(untold, " ")+" Nobody was told.")
	}
}

// RefusedCallbacks counts the refusals since the last good callback, if they can be the gateway's own.
// Anyone can post a callback, so a refusal means nothing while good ones arrive or none is owed.
func RefusedCallbacks(now time.Time, callbacks installation.Trouble, owed bool) int64 {
	if !owed || now.Sub(callbacks.WorkedAt) < Grace {
		return 0
	}
	return callbacks.Failures
}

// OutboxStatus is what is known of the outbox.
type OutboxStatus struct {
	Waiting int64
	// Oldest is when the oldest waiting row was written.
	Oldest *time.Time
	// Stuck counts the rows that were refused.
	Stuck int64
	// UnreadableSince is set while the outbox cannot be read.
	UnreadableSince *time.Time
	// Halted is set while a catch-up or a move leaves every row where it is.
	Halted bool
}

// OutboxOf is the status of an outbox that could be read.
func OutboxOf(summary outbox.Summary, halted bool) OutboxStatus {
	return OutboxStatus{Waiting: summary.Waiting, Oldest: summary.Oldest, Stuck: summary.Stuck, Halted: halted}
}

// EvaluateOutbox returns the outbox's conditions that hold now.
// Progress in the ledger does not excuse them, because other doors may be feeding the ledger.
func EvaluateOutbox(now time.Time, box OutboxStatus) []Alarm {
	var alarms []Alarm
	if dark := age(now, box.UnreadableSince); dark >= StallLimit {
		alarms = append(alarms, newAlarm(OutboxStalled, "sendonce doctor", fmt.Sprintf(
			"The outbox has been unreadable for %s, so its notices do not reach the ledger.", span(dark))))
	} else if waited := age(now, box.Oldest); waited >= StallLimit && !box.Halted {
		alarms = append(alarms, newAlarm(OutboxStalled, "sendonce doctor", fmt.Sprintf(
			"The outbox is not being emptied: %s waiting, the oldest for %s.", count(box.Waiting, "row"), span(waited))))
	}
	if box.Stuck > 0 {
		alarms = append(alarms, newAlarm(UnreadableInput, "sendonce outbox", fmt.Sprintf(
			"The outbox holds %s. Each is a customer with no text.", count(box.Stuck, "refused row"))))
	}
	return alarms
}

// EvaluateDatabase returns the condition for a ledger that has been unreadable for that long, if it pages now.
func EvaluateDatabase(unreadable time.Duration) []Alarm {
	if unreadable < DatabaseGrace {
		return nil
	}
	return []Alarm{newAlarm(DatabaseUnreachable, "sendonce doctor", fmt.Sprintf(
		"The database has not answered for %s. Notices can be neither taken nor sent.", span(unreadable)))}
}

// EvaluateWrites returns the condition for a database that has answered but taken no writes for that long, if it pages now.
func EvaluateWrites(refused time.Duration, cause error) []Alarm {
	if refused < Grace {
		return nil
	}
	return []Alarm{newAlarm(DatabaseUnwritable, "sendonce doctor", fmt.Sprintf("For %s, %s. Notices can be neither taken nor sent.", span(refused), cause))}
}

func age(now time.Time, since *time.Time) time.Duration {
	if since == nil {
		return 0
	}
	return now.Sub(*since)
}
