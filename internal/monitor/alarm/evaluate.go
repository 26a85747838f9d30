package alarm

import (
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// Evaluate returns the ledger's conditions that page now, causes before their effects.
func Evaluate(status ledger.Status, limits Thresholds) []Alarm {
	var alarms []Alarm
	raise := func(name, next, format string, values ...any) {
		alarms = append(alarms, Alarm{Name: name, Summary: fmt.Sprintf(format, values...), Next: next})
	}

	// A long wait alone is only a backlog. It is a fault when nothing moves either.
	idle := status.LastProgress == nil || status.Now.Sub(*status.LastProgress) >= StallLimit
	if waited := age(status.Now, status.OldestDue); waited >= StallLimit && idle {
		cause, next := whyStalled(status)
		raise(SendingStalled, next, "Nothing is going out: %s due, the oldest for %s. %s",
			count(status.Due, "notice"), span(waited), cause)
	}
	if silence := status.Now.Sub(status.ReconciledAt); silence >= SilenceLimit {
		raise(ReconcilerSilent, "sendonce status",
			"The reconciler has not finished a pass for %s. No replica works jobs, or its passes fail.", span(silence))
	}
	if status.LongUnconfirmed > 0 && status.LongUnconfirmed >= int64(limits.PageCount) {
		raise(UnconfirmedBacklog, "sendonce doctor",
			"%s unconfirmed for over five minutes: the gateway did not answer, and lookups have not settled the doubt.%s",
			count(status.LongUnconfirmed, "notice"), holdNote(status))
	}
	if oldest := age(status.Now, status.OldestUnconfirmed); status.OldestUnconfirmed != nil && oldest >= limits.PageAge {
		raise(UnconfirmedOld, "sendonce list --state unconfirmed",
			"A notice has been unconfirmed for %s: lookups can show neither that it was sent nor that it was not.%s",
			span(oldest), holdNote(status))
	}
	// Some carriers never confirm a delivery, so accepted texts count as fine.
	undelivered := status.Recent[notice.Undelivered]
	if sent := status.Recent[notice.Accepted] + status.Recent[notice.Delivered] + undelivered; sent >= MinimumSample && 2*undelivered > sent {
		raise(MostlyUndelivered, "sendonce list --state undelivered",
			"%d of the %d texts of the last %s were not delivered. The gateway takes them, and carriers do not.",
			undelivered, sent, span(ledger.RecentWindow))
	}
	return alarms
}

// OutboxStatus is what is known of the outbox.
type OutboxStatus struct {
	Waiting int64
	// Oldest is when the oldest waiting row was written.
	Oldest *time.Time
	// UnreadableSince is set while the outbox cannot be read.
	UnreadableSince *time.Time
}

// EvaluateOutbox returns the outbox's condition if it pages now.
// Progress in the ledger does not excuse it, because other doors may be feeding the ledger.
func EvaluateOutbox(now time.Time, box OutboxStatus) []Alarm {
	if dark := age(now, box.UnreadableSince); dark >= StallLimit {
		return []Alarm{{Name: OutboxStalled, Next: "sendonce doctor", Summary: fmt.Sprintf(
			"The outbox has been unreadable for %s, so its notices do not reach the ledger.", span(dark))}}
	}
	if waited := age(now, box.Oldest); waited >= StallLimit {
		return []Alarm{{Name: OutboxStalled, Next: "sendonce doctor", Summary: fmt.Sprintf(
			"The outbox is not being emptied: %s waiting, the oldest for %s.", count(box.Waiting, "row"), span(waited))}}
	}
	return nil
}

// EvaluateDatabase returns the condition for a ledger that has been unreadable for that long, if it pages now.
func EvaluateDatabase(unreadable time.Duration) []Alarm {
	if unreadable < DatabaseGrace {
		return nil
	}
	return []Alarm{{Name: DatabaseUnreachable, Next: "sendonce doctor", Summary: fmt.Sprintf(
		"The database has not answered for %s. Notices can be neither taken nor sent.", span(unreadable))}}
}

func whyStalled(status ledger.Status) (cause, next string) {
	switch {
	case status.PausedAt != nil:
		return fmt.Sprintf("Sending was paused %s ago.", span(age(status.Now, status.PausedAt))), "sendonce resume"
	case len(status.Holds) > 0:
		return holdNote(status)[1:], "sendonce doctor"
	default:
		return "No replica works jobs, or the gateway holds every post back.", "sendonce doctor"
	}
}

func holdNote(status ledger.Status) string {
	if len(status.Holds) == 0 {
		return ""
	}
	return fmt.Sprintf(" The breaker is open: %s.", status.Holds[0].Cause)
}

func age(now time.Time, since *time.Time) time.Duration {
	if since == nil {
		return 0
	}
	return now.Sub(*since)
}
