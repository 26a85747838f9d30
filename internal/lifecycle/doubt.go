package lifecycle

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/notice"
)

// Awaiting is what must happen before an unconfirmed notice can close. It decides whether anybody is paged.
type Awaiting string

// What an unconfirmed notice can wait for.
const (
	AwaitSettleTime Awaiting = "settle_time"
	AwaitRepost     Awaiting = "repost"   // Its key holds, so it will be posted again.
	AwaitControl    Awaiting = "control"  // A later message, of which none is on its way.
	AwaitCanary     Awaiting = "canary"   // The canary, which has been sent.
	AwaitLog        Awaiting = "log"      // A log that lists what it should.
	AwaitOperator   Awaiting = "operator" // A person's judgement of a message that may be this one.
	AwaitPurged     Awaiting = "purged"   // Nothing can help: messages from that time were deleted.
	AwaitAccount    Awaiting = "account"  // The credentials that posted it.
	AwaitMail       Awaiting = "mail"     // Nothing can help: a mail server has no log to look in.
)

// Absence says who found that a posted notice has no message.
type Absence string

// Only a proved absence is resent automatically.
const (
	Proved   Absence = "proved"
	Declared Absence = "declared"
)

// maxRechecks bounds the lookups of a notice after it was closed as absent.
const maxRechecks = 2

// SettlesAt is when the last post can no longer turn into a message.
func (e *Entry) SettlesAt() time.Time { return e.LastPost.Add(e.Timing.Settle) }

// Settled reports whether the settle time had passed when the notice was read.
func (e *Entry) Settled() bool { return !e.InFlight() && !e.Now.Before(e.SettlesAt()) }

// ControlAfter is the earliest start of a message whose listing shows that the log has caught up with this notice's posts.
func (e *Entry) ControlAfter() time.Time { return e.LastPost.Add(e.Timing.ActsWithin()) }

// DistanceTo is how far that time lies from the span of the notice's posts.
func (e *Entry) DistanceTo(at time.Time) time.Duration {
	return max(e.FirstPost.Sub(at), at.Sub(e.LastPost), 0)
}

// unchangedSince reports whether the notice is still unconfirmed, with the same posts in doubt as when it was read.
func (e *Entry) unchangedSince(read *Entry) bool {
	return e.State == notice.Unconfirmed && slices.Equal(e.Doubts, read.Doubts)
}

// CloseAbsent closes a notice whose message is not in the gateway's log. The evidence is about read,
// so nothing changes if anything was posted since. A cancel or an expiry survives as the reason.
func (e *Entry) CloseAbsent(read *Entry, absence Absence, by, note string) {
	if !e.unchangedSince(read) || !read.Settled() || e.Halt != "" || e.Gap != nil && absence == Proved {
		return
	}
	reason, cause := notice.Absent, Cause{Detail: e.Traits().neverArrived}
	switch e.Reason {
	case "":
	case notice.Canceled, notice.Expired:
		reason, cause = e.Reason, Cause{Detail: e.Detail + ", and its post never became a message at the gateway"}
	default:
		cause.Detail += ", and " + e.Detail
	}
	e.become(notice.NotSent, reason, cause)
	e.Absence = absence
	e.note(by, note)
	e.ScheduleRecheck()
}

// ScheduleRecheck plans the next lookup of an absent text: after one settle time, and once more after four.
// Without callbacks, nothing else would show that the log listed its message late.
func (e *Entry) ScheduleRecheck() {
	if e.State != notice.NotSent {
		return
	}
	done := 0
	if e.FollowUp.Task == Recheck {
		done = e.FollowUp.Done + 1
	}
	if e.endFollowUp(); done < maxRechecks && e.MayRecheck() {
		e.followUp(Recheck, done, backoff.Doubled(e.Timing.Settle, 2*done, backoff.NoLimit))
	}
}

// MayRecheck reports whether the notice is an absent text, on anybody's word, that a lookup could still find.
func (e *Entry) MayRecheck() bool { return e.Absence != "" && e.Traits().HasLog && !e.Erased() }

// StillUnknown records a lookup that left the doubt open, and backs the next one off.
func (e *Entry) StillUnknown(awaiting Awaiting, why string) {
	if e.State != notice.Unconfirmed {
		return
	}
	every, now := e.Timing.ReconcileEvery, e.Clock()
	if awaiting == AwaitCanary && e.Awaiting != AwaitCanary {
		e.Lookups = 0
	}
	// A pass must find it due before the fourth interval is over.
	delay := backoff.Doubled(every/2, e.Lookups, 3*every)
	if now.Sub(e.SettlesAt()) > max(10*e.Timing.Settle, time.Hour) && awaiting != AwaitCanary {
		delay = 40 * every
	}
	e.Lookups++
	e.Awaiting, e.DueAt, e.Unsaved.Any = awaiting, now.Add(delay), true
	if settles := e.SettlesAt(); settles.After(e.Now) && settles.Before(e.DueAt) {
		e.DueAt = settles
	}
	// The detail of a stopped notice keeps saying why it was stopped, and not what the lookup found.
	if e.Reason == "" && e.Detail != why {
		e.Cause = Cause{Detail: why}
		e.note("", "Still unknown: "+why+".")
	}
}

// LookupFailed notes that the log could not be read. The notice stays due, so it is looked up again at the next pass.
func (e *Entry) LookupFailed() {
	if e.State == notice.Unconfirmed && e.Awaiting != AwaitLog {
		e.Awaiting, e.Unsaved.Any = AwaitLog, true
	}
}

// RoundIsDue reports whether a new round of attempts may begin. The wait is half the time from the first post to the last,
// up to a limit, so it grows while the posts keep vanishing.
func (e *Entry) RoundIsDue() bool {
	return e.Clock().Sub(e.LastPost) >= min(e.LastPost.Sub(e.FirstPost)/2, 20*e.Timing.ReconcileEvery)
}

// NewRound gives an unconfirmed notice a fresh budget of attempts, if it may be posted again.
func (e *Entry) NewRound(read *Entry, contract gateway.Contract) {
	if !e.unchangedSince(read) || e.InFlight() || e.Unsure() || !e.MayRepost(contract) {
		return
	}
	e.become(notice.Sending, "", Cause{})
	e.Spent, e.Current, e.Deadline = 0, 0, time.Time{}
	e.DueAt = e.Clock().Add(e.Timing.ReconcileEvery + retryGrace)
	e.note("", "Not in the gateway's log, and its key still holds: a new round of attempts.")
}
