package lifecycle

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// Entry is a notice as it was read. Only the ledger sets its fields; all other code calls its methods.
type Entry struct {
	ID       string
	To       string
	Text     string
	TimeZone string
	Brand    string
	Order    string
	Wording
	// Email is the customer's address, and ByEmail is set if this notice goes there.
	Email   string
	ByEmail bool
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
	// FreshFrom is where Timing.ExpireAfter counts from.
	FreshFrom time.Time
	// ReadyAt is when a pending notice's wait ends, and DueAt when the reconciler looks at any other.
	ReadyAt time.Time
	DueAt   time.Time
	// Backoffs counts the waits in the present state. Each is longer than the last.
	Backoffs int

	Posts
	// Awaiting is what an unconfirmed notice's last lookup left it waiting for.
	Awaiting Awaiting
	// Absence is set on a not_sent notice that was posted and has no message.
	Absence Absence
	// StoppedInDoubt marks a canceled or expired notice that the first release closed with the reason absent.
	StoppedInDoubt bool

	// Unwanted marks a notice that was canceled, where its reason does not show that. No rule resends it.
	Unwanted bool

	// ResentAs names the successor.
	ResentAs string
	// AutoResend is 1 on a first automatic resend, 2 on the next, and 0 on any other notice.
	AutoResend int
	// Superseded marks a successor that was canceled because an earlier message went out after all.
	Superseded bool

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

// Cause is why a notice waits, was refused or did not arrive.
type Cause struct {
	// Detail is for people. No code decides on it.
	Detail string
	// Code is the gateway's, such as "twilio:21211".
	Code  string
	Fault gateway.Fault
}

// Change is what has happened to an Entry since it was read.
type Change struct {
	// Any is set if the row must be written.
	Any       bool
	WasState  notice.State
	WasReason notice.Reason
	// Posting is set if a post begins, whose time Postgres then stamps.
	Posting bool
	// Rendered is set if the notice has been given its text, or its mail's wording.
	Rendered bool
	// Reviewed is set if the reconciler has confirmed an earlier closure, which may now get its successor.
	Reviewed bool
	// Learnt is an opt-out that the gateway has shown. OutlivedRefusal is set if a sender that once refused the number has taken this text.
	Learnt          *optout.PhoneWord
	OutlivedRefusal bool
	Events          []Event
}

// Synced marks the entry as equal to its row at that time of Postgres's.
func (e *Entry) Synced(now time.Time) {
	e.Now, e.seenAt = now, time.Now()
	e.Unsaved = Change{WasState: e.State, WasReason: e.Reason}
}

// Clock carries Postgres's time forward from the last read or write. It is never ahead of Postgres.
func (e *Entry) Clock() time.Time { return e.Now.Add(time.Since(e.seenAt)) }

// Erased reports whether the notice has lost all that is personal. Until then it has a number or an address.
func (e *Entry) Erased() bool { return e.To == "" && e.Email == "" }

// become is the only way in which state changes.
func (e *Entry) become(state notice.State, reason notice.Reason, cause Cause) {
	// A held notice goes to sending and back, and must keep its backoff meanwhile.
	if state != e.State && state != notice.Sending && state != notice.Pending {
		e.Backoffs = 0
	}
	if state != e.State {
		e.Awaiting, e.Absence = "", ""
	}
	e.State, e.Reason, e.Cause, e.Unsaved.Any = state, reason, cause, true
	if !state.InDoubt() {
		e.Doubts, e.Current, e.Deadline, e.DueAt = nil, 0, time.Time{}, time.Time{}
	}
}
