package lifecycle

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// Entry is a notice as it was read. The ledger fills it in; after that only this package sets its fields.
type Entry struct {
	// Seq is its place in the order of arrival.
	Seq      int64
	ID       string
	To       string
	Text     string
	TimeZone string
	Brand    string
	Order    string
	// Parcel ties together the notices about one shipment, and Urgent lets this one pass the backlog.
	Parcel string
	Urgent bool
	// Withdraws and AlreadyTold each make it Silent.
	Withdraws, AlreadyTold bool
	// Metadata is the shop's own JSON object, and TraceParent its W3C trace. Either may be empty.
	Metadata, TraceParent string
	Wording
	// Email is the customer's address. Channel says whether this notice goes there, or to the number.
	Email   string
	Channel notice.Channel
	Mail    Mail
	OptOuts optout.Standing
	Cost    Cost
	// Route made the last attempt or, before an automatic resend's first, dropped the text that it follows.
	Route string
	// Version guards the write of a change.
	Version int64
	JobID   int64

	State     notice.State
	Reason    notice.Reason
	MessageID string
	Cause

	SendAfter time.Time
	ExpiresAt time.Time
	// ResentByHand marks a successor that an operator asked for.
	ResentByHand bool
	// FreshFrom is where Timing.ExpireAfter counts from.
	FreshFrom time.Time
	// ReadyAt is when a pending notice's wait ends, and DueAt when the reconciler looks at any other.
	ReadyAt time.Time
	DueAt   time.Time
	// CreatedAt is its arrival, ClosedAt when it first reached an outcome, and HeldAt when a gateway last held it back.
	CreatedAt, ClosedAt, HeldAt time.Time
	// Holds counts a pending notice's holds, and NewJobs the jobs that it has lost. Lookups counts an unconfirmed notice's lookups.
	// Each makes the next wait longer.
	Holds, NewJobs, Lookups int
	FollowUp                FollowUp

	Posts
	// Awaiting is what an unconfirmed notice's last lookup left it waiting for.
	Awaiting Awaiting
	// Absence is set on a not_sent notice that was posted and has no message.
	Absence Absence
	// StoppedInDoubt marks a canceled or expired notice that the first release closed with the reason absent.
	StoppedInDoubt bool

	// Unwanted marks a notice that was canceled, where its reason does not show that. No rule resends it.
	Unwanted bool

	// ResendOf names the predecessor, and ResentAs the successor.
	ResendOf, ResentAs string
	Edition            Edition
	// AutoResend is 1 on a first automatic resend, 2 on the next, and 0 on any other notice.
	AutoResend int
	// Superseded marks a successor that was canceled because an earlier message went out after all.
	Superseded bool

	Customer Customer
	Story    Story

	// Dated is set if the order service said when it occurred.
	Dated bool
	// LookedUp is the id of the newest gap in which the notice has been looked up. Gap spans the gaps that remain, and is nil if none does.
	LookedUp int64
	Gap      *Gap
	// Era and Halt are the ledger's; see Standing.
	Era  string
	Halt notice.Reason

	// Paused is set while an operator has paused all sending, the notice's brand, or every route that it could take.
	Paused       bool
	PausedRoutes []string
	// Now is Postgres's clock at the last read or write.
	Now    time.Time
	Timing *Timing
	// Unsaved is what has happened since then.
	Unsaved Change

	seenAt time.Time // The local time at Now.
}

// FollowUp is what the reconciler does for a closed notice at its DueAt.
type FollowUp struct {
	Task Task
	// Done counts the polls or rechecks so far.
	Done int
}

// Task is a kind of follow-up.
type Task string

// The tasks.
const (
	Poll    Task = "poll"    // Ask for its status, or its price.
	Review  Task = "review"  // Decide on its successor under the reconciler's settings.
	Recheck Task = "recheck" // Look an absent one up again.
)

// Cause is why a notice waits, was refused or did not arrive.
type Cause struct {
	// Detail is for people. No code decides on it.
	Detail string
	// Code is the gateway's, such as "twilio:21211".
	Code  string
	Fault gateway.Fault
}

// Change is what has happened to an Entry since it was read, with the effects that the ledger stores in the same commit.
type Change struct {
	// Any is set if the notice must be written.
	Any bool
	Was Stored
	// Posting is set if a post begins, whose time Postgres then stamps.
	Posting bool
	// Rendered is set if the notice has been given its text, or its mail's wording.
	Rendered bool
	// Amended is set if its data or its metadata has been corrected.
	Amended bool
	// Reviewed is set if the reconciler has confirmed an earlier closure, which may now get its successor.
	Reviewed bool

	Events []Event
	// Incident is evidence that an assumption failed.
	Incident Incident
	// Learnt is an opt-out that the gateway has shown. OutlivedRefusal is set if a sender that once refused the number has taken this text.
	Learnt          *optout.PhoneWord
	OutlivedRefusal bool
	// Counted is set if the post that begins counts towards the customer's limits.
	Counted *Counted
	// AnsweredIn is how long the post took, if the change stores the receipt with which the gateway answered it.
	AnsweredIn time.Duration
	// Remembered is set if a receipt has shown a post that the database had forgotten.
	Remembered bool
}

// Stored is the part of a stored notice that a change must undo or replace.
type Stored struct {
	State    notice.State
	Reason   notice.Reason
	Route    string
	Twin     []byte
	Cost     Cost
	DueAt    time.Time
	FollowUp FollowUp
}

// Incident is a kind of evidence that an assumption failed.
type Incident string

// The incidents.
const (
	SecondMessage Incident = "second_message" // One notice has two messages.
	Overturned    Incident = "overturned"     // A notice that was closed as not sent has a message after all.
	LateDelivery  Incident = "late_delivery"  // A notice that was resent because it was undelivered has arrived after all.
)

// AsStored is the notice as Unsaved.Was will have it once it has been stored.
func (e *Entry) AsStored() Stored {
	return Stored{e.State, e.Reason, e.Route, e.Twin, e.Cost, e.DueAt, e.FollowUp}
}

// Announces reports whether the change is an outcome, of which the shop's webhook hears.
func (e *Entry) Announces() bool {
	return e.State != e.Unsaved.Was.State && e.State != notice.Pending && e.State != notice.Sending
}

// NextVersion is the Version under which the change is stored. Webhooks carry it as their sequence, which a restored backup must
// not repeat, so an outcome raises it to the time in microseconds. That stays below 2^53, which every JSON parser reads exactly.
func (e *Entry) NextVersion() int64 {
	if e.Announces() {
		return max(e.Version+1, e.Clock().UnixMicro())
	}
	return e.Version + 1
}

// Saved marks the change as stored under that version, at that time of Postgres's.
func (e *Entry) Saved(version int64, now time.Time) {
	e.FirstPost, e.LastPost = e.PostTimes(now)
	e.Version = version
	e.Synced(now)
}

// PostTimes returns FirstPost and LastPost as they are stored at that time.
func (e *Entry) PostTimes(now time.Time) (first, last time.Time) {
	if e.Unsaved.Posting {
		return cmp.Or(e.FirstPost, now), now
	}
	return e.FirstPost, e.LastPost
}

// Synced marks the entry as equal to its rows at that time of Postgres's.
func (e *Entry) Synced(now time.Time) {
	e.Now, e.seenAt = now, time.Now()
	e.Unsaved = Change{Was: e.AsStored()}
}

// Clock carries Postgres's time forward from the last read or write. It is never ahead of Postgres.
func (e *Entry) Clock() time.Time { return e.Now.Add(time.Since(e.seenAt)) }

// Erased reports whether the notice has lost all that is personal. Until then it has a number or an address, unless it is Silent.
func (e *Entry) Erased() bool { return e.To == "" && e.Email == "" && !e.Silent() }

// become is the only way in which state changes.
func (e *Entry) become(state notice.State, reason notice.Reason, cause Cause) {
	// A held notice goes to sending and back, and must keep its backoff meanwhile.
	if state != e.State && state != notice.Sending && state != notice.Pending {
		e.Holds, e.NewJobs = 0, 0
	}
	if state != e.State {
		e.Awaiting, e.Absence, e.Lookups = "", "", 0
	}
	// A follow-up outlasts a later status, so that a delivery need not write it again.
	if !state.InDoubt() && e.FollowUp.Task != Poll {
		e.DueAt, e.FollowUp = time.Time{}, FollowUp{}
	}
	if state.Closed() && e.ClosedAt.IsZero() {
		e.ClosedAt = e.Clock().Truncate(time.Microsecond)
	}
	e.State, e.Reason, e.Cause, e.Unsaved.Any = state, reason, cause, true
	if !state.InDoubt() {
		e.Doubts, e.Twin, e.Current, e.Deadline = nil, nil, 0, time.Time{}
	}
}

// followUp has the reconciler do the task after the wait.
func (e *Entry) followUp(task Task, done int, wait time.Duration) {
	e.FollowUp, e.DueAt, e.Unsaved.Any = FollowUp{task, done}, e.Clock().Add(wait), true
}

func (e *Entry) endFollowUp() {
	if e.FollowUp.Task != "" {
		e.FollowUp, e.DueAt, e.Unsaved.Any = FollowUp{}, time.Time{}, true
	}
}
