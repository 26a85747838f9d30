package ledger

import (
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Entry is a notice as it was read. Its methods change only this copy, until Ledger.Save.
type Entry struct {
	ID        string
	To        string // Empty once the notice has lost its number and text.
	Text      string
	TimeZone  string
	State     notice.State
	Reason    notice.Reason
	Detail    string
	MessageID string
	Attempts  int
	JobID     int64
	ResentAs  string
	// Gateway and Account made the last post.
	Gateway string
	Account string

	SendAfter time.Time
	FirstPost time.Time
	LastPost  time.Time
	// Now is Postgres's clock at the last read or write. It is never ahead.
	Now time.Time
	// Paused is set while an operator has paused sending.
	Paused bool

	version   int64
	freshFrom time.Time
	expiresAt time.Time
	readyAt   time.Time
	dueAt     time.Time
	attempt   AttemptID
	deadline  time.Time
	doubts    []AttemptID
	keyVoid   bool
	twin      []byte
	spent     int
	tries     int

	timing *Timing
	seenAt time.Time // The local time at Now.
	unsaved
}

// unsaved is what has happened to an Entry since it was read.
type unsaved struct {
	wasState  notice.State
	wasReason notice.Reason
	changed   bool
	posting   bool
	events    []Event
}

// synced marks the entry as equal to its row at that time of Postgres's.
func (e *Entry) synced(now time.Time) {
	e.Now, e.seenAt = now, time.Now()
	e.unsaved = unsaved{wasState: e.State, wasReason: e.Reason}
}

// Clock carries Postgres's time forward from the last read or write.
func (e *Entry) Clock() time.Time { return e.Now.Add(time.Since(e.seenAt)) }

// Expiry is when the notice becomes too stale to post.
func (e *Entry) Expiry(expireAfter time.Duration) time.Time {
	if !e.expiresAt.IsZero() {
		return e.expiresAt
	}
	return e.freshFrom.Add(expireAfter)
}

// become is the only way in which state changes.
func (e *Entry) become(state notice.State, reason notice.Reason, detail string) {
	// A notice that is held goes to sending and back, and must keep its backoff meanwhile.
	if state != e.State && state != notice.Sending && state != notice.Pending {
		e.tries = 0
	}
	e.State, e.Reason, e.Detail, e.changed = state, reason, detail, true
	if !state.InDoubt() {
		e.doubts, e.attempt, e.deadline, e.dueAt = nil, 0, time.Time{}, time.Time{}
	}
}

func (e *Entry) note(by, note string) {
	e.changed = true
	e.events = append(e.events, Event{
		At: e.Clock().UTC().Truncate(time.Millisecond), State: e.State, Reason: e.Reason, Note: note, By: by,
	})
}

// Wait keeps a pending notice back until then, and says why.
func (e *Entry) Wait(reason notice.Reason, until time.Time) {
	if e.State != notice.Pending {
		return
	}
	e.readyAt, e.changed = until, true
	if e.Reason != reason {
		e.become(notice.Pending, reason, "")
		e.note("", waitNotes[reason])
	}
}

var waitNotes = map[notice.Reason]string{
	notice.WaitSendAfter:  "Waiting for its send_after time.",
	notice.WaitQuietHours: "Waiting for quiet hours to end.",
	notice.WaitTwin:       "Waiting: the same text to the same number is still in doubt.",
}

// WaitForTwin is Wait with a backoff, since a twin may settle in a moment or in half an hour.
func (e *Entry) WaitForTwin() time.Duration {
	delay := backoff(100*time.Millisecond, e.tries, e.timing.ReconcileEvery)
	e.tries++
	e.Wait(notice.WaitTwin, e.Clock().Add(delay))
	return delay
}

// Stop forbids any further post. It closes a notice that is sure to be unsent,
// and only stores the cause on one that is in doubt. The first cause stands.
func (e *Entry) Stop(reason notice.Reason, detail, by string) {
	switch {
	case e.State == notice.Pending:
		e.become(notice.NotSent, reason, detail)
		e.note(by, "Not sent: "+detail+".")
	case e.State.InDoubt() && e.Reason == "":
		e.handToReconciler(reason, detail)
		e.note(by, "It will not be posted again: "+detail+". An earlier post may still have gone out.")
	}
}

// Expire is Stop for a notice that is past its expiry. It leaves any other as it is.
func (e *Entry) Expire(expireAfter time.Duration) {
	if !e.Clock().Before(e.Expiry(expireAfter)) {
		e.Stop(notice.Expired, "it expired", "")
	}
}
