package lifecycle

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/notice"
)

var waitNotes = map[notice.Reason]string{
	notice.WaitSendAfter:  "Waiting for its send_after time.",
	notice.WaitQuietHours: "Waiting for quiet hours to end.",
	notice.WaitTwin:       "Waiting: the same text to the same number is still in doubt.",
}

// Wait keeps a pending notice back until then, and says why.
func (e *Entry) Wait(reason notice.Reason, until time.Time) {
	if e.State != notice.Pending {
		return
	}
	e.ReadyAt, e.Unsaved.Any = until, true
	if e.Reason != reason {
		e.become(notice.Pending, reason, Cause{})
		e.note("", waitNotes[reason])
	}
}

// Lack keeps a pending notice back until the settings have what it needs, and says what that is.
func (e *Entry) Lack(detail string) {
	if e.State == notice.Pending && (e.Reason != notice.WaitUnconfigured || e.Detail != detail) {
		e.become(notice.Pending, notice.WaitUnconfigured, Cause{Detail: detail})
		e.note("", "Waiting: "+detail+".")
	}
}

// Hold says why a pending notice is held with no attempt begun. It writes nothing while the cause stays the same.
func (e *Entry) Hold(failure *gateway.Error) {
	cause := Cause{Detail: failure.Detail, Code: failure.Code, Fault: failure.Fault}
	if e.State == notice.Pending && (e.Reason != notice.WaitHeld || e.Cause != cause) {
		e.become(notice.Pending, notice.WaitHeld, cause)
		e.note("", "Nothing was sent, so it waits: "+cause.Detail+".")
	}
}

// Supplied ends the wait that Lack began.
func (e *Entry) Supplied() {
	if e.Reason == notice.WaitUnconfigured {
		e.become(notice.Pending, "", Cause{})
	}
}

// Stop forbids any further post. It closes a notice that is sure to be unsent, and only stores the reason
// on one in doubt. The first reason stands, but a cancel outranks the others, so that nothing resends it.
func (e *Entry) Stop(reason notice.Reason, detail, by string) {
	switch {
	case e.Silent():
		e.CloseIfSilent()
	case e.Superseded && reason == notice.Canceled:
		e.Superseded = false
		e.note(by, "It will not be made again if the earlier text fails: "+detail+".")
	case e.State == notice.Pending && e.Unsure():
		// Any other reason will still hold once the notice has looked itself up.
		if reason == notice.Canceled {
			e.doubtGap(reason, Cause{Detail: detail})
			e.note(by, "It will not be posted: "+detail+". The database may have forgotten an earlier post.")
		}
	case e.State == notice.Pending:
		e.become(notice.NotSent, reason, Cause{Detail: detail})
		e.note(by, "Not sent: "+detail+".")
	case e.State.InDoubt() && (e.Reason == "" || reason == notice.Canceled && e.Reason != notice.Canceled):
		e.handToReconciler(reason, Cause{Detail: detail})
		e.note(by, "It will not be posted again: "+detail+". An earlier post may still have gone out.")
	}
}

// Block is Stop for a text that an allow-list forbids. A country that we do not text is a fault of the
// number, so a mail may follow. Any other block is meant to keep everything from the customer.
func (e *Entry) Block(detail string, byCountry bool) {
	was := e.Reason
	if e.Stop(notice.Blocked, detail, ""); byCountry && e.Reason != was {
		e.Fault = gateway.FaultRecipient
	}
}

// BlockedByCountry reports whether the text was not sent because we do not text its country.
func (e *Entry) BlockedByCountry() bool {
	return e.State == notice.NotSent && e.Reason == notice.Blocked && e.Fault == gateway.FaultRecipient
}

// Expiry is when the notice becomes too stale to post.
func (e *Entry) Expiry() time.Time {
	if !e.ExpiresAt.IsZero() {
		return e.ExpiresAt
	}
	return e.FreshFrom.Add(e.Timing.ExpireAfter)
}

// Expired reports whether the expiry has passed.
func (e *Entry) Expired() bool { return !e.Clock().Before(e.Expiry()) }

// Expire is Stop for a notice that is past its expiry. It leaves any other as it is.
func (e *Entry) Expire() {
	if e.Expired() {
		e.Stop(notice.Expired, "it expired", "")
	}
}

// StopIfUnwanted applies an expiry, what has become of its parcel, and an operator's cancel of the notice's job in River UI.
func (e *Entry) StopIfUnwanted(jobCanceled bool) {
	if jobCanceled {
		e.Stop(notice.Canceled, "its job was canceled in River UI", "River UI")
	}
	e.FollowParcel()
	e.Expire()
}

// JobBackoff is how long a replacement job should wait, so that a job which dies at once cannot spin.
func (e *Entry) JobBackoff() time.Duration {
	if e.NewJobs == 0 {
		return 0
	}
	return backoff.Doubled(time.Second, e.NewJobs-1, min(2*e.Timing.ReconcileEvery, maxHeldWait))
}

// NoteJobCanceled records that an operator canceled the notice's job in River UI, so that no rule gives the notice a successor.
func (e *Entry) NoteJobCanceled() { e.Unwanted = true }
