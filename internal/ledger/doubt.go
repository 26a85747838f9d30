package ledger

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// SettlesAt is when the last post can no longer turn into a message.
func (e *Entry) SettlesAt() time.Time { return e.LastPost.Add(e.timing.Settle) }

// Settled reports whether the settle time had passed when the notice was read.
func (e *Entry) Settled() bool { return !e.InFlight() && !e.Now.Before(e.SettlesAt()) }

// unchangedSince reports whether the notice is unconfirmed over just the posts that were read.
func (e *Entry) unchangedSince(read *Entry) bool {
	return e.State == notice.Unconfirmed && slices.Equal(e.doubts, read.doubts)
}

// CloseAbsent closes a notice whose message is not in the gateway's log. The caller's
// evidence is about read, so nothing changes if anything was posted since.
func (e *Entry) CloseAbsent(read *Entry, by, note string) {
	if !e.unchangedSince(read) || !read.Settled() {
		return
	}
	detail := "the request never became a message at the gateway"
	if e.Reason != "" {
		detail += ", and " + e.Detail
	}
	e.become(notice.NotSent, notice.Absent, detail)
	e.note(by, note)
}

// StillUnknown records a lookup that settled nothing, and backs the next one off.
func (e *Entry) StillUnknown(why string) {
	if e.State != notice.Unconfirmed {
		return
	}
	every, now := e.timing.ReconcileEvery, e.Clock()
	// A pass must find it due before the fourth interval is over.
	delay := backoff(every/2, e.tries, 3*every)
	if now.Sub(e.SettlesAt()) > max(10*e.timing.Settle, time.Hour) {
		delay = 40 * every
	}
	e.tries++
	e.dueAt, e.changed = now.Add(delay), true
	if settles := e.SettlesAt(); settles.After(e.Now) && settles.Before(e.dueAt) {
		e.dueAt = settles
	}
	// The cause of a stop matters more than the news of a lookup.
	if e.Reason == "" && e.Detail != why {
		e.Detail = why
		e.note("", "Still unknown: "+why+".")
	}
}

// RoundIsDue spaces out the rounds of a notice that keeps vanishing, by half of how long it has been tried.
func (e *Entry) RoundIsDue() bool {
	return e.Clock().Sub(e.LastPost) >= min(e.LastPost.Sub(e.FirstPost)/2, 20*e.timing.ReconcileEvery)
}

// NewRound gives an unconfirmed notice a fresh budget of attempts, if it may be posted again.
func (e *Entry) NewRound(read *Entry, contract gateway.Contract) {
	if !e.unchangedSince(read) || e.InFlight() || !e.MayRepost(contract) {
		return
	}
	e.become(notice.Sending, "", "")
	e.spent, e.attempt, e.deadline = 0, 0, time.Time{}
	e.dueAt = e.Clock().Add(e.timing.ReconcileEvery + retryGrace)
	e.note("", "Not in the gateway's log, and its key still holds: a new round of attempts.")
}
