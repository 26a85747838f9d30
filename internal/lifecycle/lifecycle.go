// Package lifecycle holds the rules by which a notice changes. It does no I/O: the ledger
// reads an Entry, a method here changes that copy, and the ledger stores it.
//
// The life of a notice, and the file that holds each part:
//
//	pending ──Begin──▶ sending ──Adopt──▶ accepted ──Adopt──▶ delivered | undelivered
//	   ▲                 │  │
//	   └──Fail: held─────┘  └──Fail: no attempt left──▶ unconfirmed ──Adopt──▶ accepted
//	   │                                                     │
//	   └──Stop, or Fail: rejected──▶ not_sent ◀──CloseAbsent─┘
//
//	wait.go       a pending notice waits, expires or is stopped
//	attempt.go    an attempt begins, and is in doubt until evidence ends that doubt
//	receipt.go    a receipt shows that a message exists
//	poll.go       the gateway is asked for a status or a price that has not come
//	doubt.go      an unconfirmed notice is looked up, posted again with its key, or closed as absent
//	successor.go  a closed notice is resent, by hand or by rule
//	mail.go       a mail follows a text that cannot arrive, and is never repeated
//	chain.go      a late receipt cancels a resend or a mail that has not gone
//	content.go    a template is rendered, until the first post
//	silent.go     a withdrawal, or a notice that was already told, closes with no post
//	optout.go     an opt-out stops a text, or is learnt from a refusal
//	cost.go       a receipt says what a message costs
//	channel.go    what differs between a text and a mail
//	suppose.go    what a preview may assume
//	gap.go        a notice is looked up if the database may have forgotten its post
//	customer.go   a customer gets only so many messages, and gets them in order
//	parcel.go     a later notice replaces an earlier one, and a withdrawal cancels a parcel's notices
//	permission.go what an operator may do
package lifecycle

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// successions lists the states that may follow each state. Any receipt may follow not_sent, because evidence outranks absence.
var successions = map[notice.State][]notice.State{
	notice.Pending:     {notice.Sending, notice.NotSent, notice.Accepted, notice.Undelivered, notice.Delivered},
	notice.Sending:     {notice.Pending, notice.Unconfirmed, notice.NotSent, notice.Accepted, notice.Undelivered, notice.Delivered},
	notice.Unconfirmed: {notice.Pending, notice.Sending, notice.NotSent, notice.Accepted, notice.Undelivered, notice.Delivered},
	notice.NotSent:     {notice.Accepted, notice.Undelivered, notice.Delivered},
	notice.Accepted:    {notice.Undelivered, notice.Delivered},
	notice.Undelivered: {notice.Delivered},
}

// MayFollow reports whether a notice can go from one state straight to another.
func MayFollow(from, to notice.State) bool { return slices.Contains(successions[from], to) }

// Default names the brand of a notice that has none, and the route of the environment's gateway settings.
const Default = "default"

// Timing holds the settings that the rules depend on.
type Timing struct {
	Attempts       int
	AttemptTimeout time.Duration
	ReconcileEvery time.Duration
	Settle         time.Duration
	// ExpireAfter is the life of a notice that has no expires_at.
	ExpireAfter time.Duration
	// AutoResends is how many automatic resends in a row one notice may get.
	AutoResends int
	// CustomerLimit and SameTextLimit bound what a brand sends one customer in LimitWindow. Zero is no limit.
	CustomerLimit, SameTextLimit int
}

// MaxPermitWait is the longest that a running job waits for its permit before it returns to the queue.
// Without a bound, a waiting job could not be told from a dead one.
const MaxPermitWait = 10 * time.Second

// StuckAfter is how long a job may run and still count as live: its wait, its two timeouts, and slack.
func (t Timing) StuckAfter() time.Duration { return MaxPermitWait + 2*t.AttemptTimeout + retryGrace }

// LookupTimeout bounds a read of the gateway outside an attempt. Nobody waits for it,
// so it is long enough for a gateway that is too slow for attempts.
func (t Timing) LookupTimeout() time.Duration { return 5 * t.AttemptTimeout }
