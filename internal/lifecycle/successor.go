package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/notice"
)

// Suspension is how long automatic resends stay off on an account after a late receipt has overturned an absence.
const Suspension = 24 * time.Hour

const suspended = "automatic resends are suspended, because a text that was closed as absent did go out"

// minInheritedLife is how much of expires_at must remain for a resend by hand to keep it.
const minInheritedLife = time.Hour

// Correction is what a resend by hand changes. To is in E.164. An empty field is inherited.
type Correction struct{ To, Text string }

// Resend gives the notice a successor by hand, with a fresh deadline. Asking again returns the same one.
func (c *Chain) Resend(e *Entry, correction Correction, confirmed Facts, by string) (*Entry, error) {
	from := c.ResendFrom(e)
	if next := c.Find(from.ResentAs); next != nil {
		otherNumber := correction.To != "" && (correction.To != next.To || next.ByEmail())
		switch {
		case next.Erased(), !otherNumber && cmp.Or(correction.Text, next.Words()) == next.Words():
			return next, nil
		case next.ByEmail():
			return nil, Refusal("it was already followed by the email " + next.ID + "; correct that notice instead")
		}
		return nil, Refusal("it was already resent as " + next.ID + " with another number or text; correct that notice instead")
	}
	if err := cmp.Or(c.Confirm(confirmed), from.MayResend()); err != nil {
		return nil, err
	}
	next := c.add()
	next.To, next.Text = cmp.Or(correction.To, e.To), cmp.Or(correction.Text, e.Text)
	next.Channel, next.Mail, next.Edition = e.Channel, e.Mail, c.editionOf(next, e)
	if correction.To != "" {
		// A corrected number means that the successor goes as a text.
		next.Channel, next.Mail = notice.SMS, Mail{}
	}
	if correction.Text != "" {
		// Otherwise a mail that follows would be worded from the template again.
		next.Template, next.Data, next.Mail = "", "", Mail{}
	}
	next.FreshFrom, next.ResentByHand = next.ReadyAt, true
	if next.ExpiresAt.Sub(next.ReadyAt) < minInheritedLife {
		next.ExpiresAt = time.Time{}
	}
	note := "Resent as " + next.ID + corrected(e, next)
	if unproved := c.Unproved(next); unproved != nil {
		note += ", though it was never proved that " + unproved.ID + " was not sent"
	}
	from.note(by, note+".")
	if next.Template != "" && !slices.ContainsFunc(c.Notices, func(n *Entry) bool { return n.Attempts > 0 || n.MessageID != "" }) {
		next.Text, next.Mail = "", Mail{} // No post has fixed its words.
	}
	return next, nil
}

// editionOf returns the edition of next, a resend of e. A corrected number or text takes next's place in the chain as its edition,
// but a phone number that the chain has had before keeps the edition that it had then.
func (c *Chain) editionOf(next, e *Entry) Edition {
	edition, place := e.Edition, len(c.Notices)-1
	if next.Text != e.Text {
		edition.Text = place
	}
	if next.To != e.To {
		edition.Number = place
		if i := slices.IndexFunc(c.Notices[:place], func(n *Entry) bool { return n.To == next.To }); i >= 0 {
			edition.Number = c.Notices[i].Edition.Number
		}
	}
	return edition
}

func corrected(before, after *Entry) string {
	switch number, text := before.To != after.To, before.Text != after.Text; {
	case before.ByEmail() && !after.ByEmail():
		return ", as a text"
	case number && text:
		return ", with a corrected number and text"
	case number:
		return ", with a corrected number"
	case text:
		return ", with a corrected text"
	}
	return ""
}

// deservesResend reports whether the notice is sure to have reached nobody, through no fault of the recipient.
func (e *Entry) deservesResend() bool {
	return e.Reason == notice.Absent && e.Absence == Proved || e.droppedForOurFault()
}

// droppedForOurFault reports whether the gateway took the message and never passed it to a carrier.
func (e *Entry) droppedForOurFault() bool {
	return e.State == notice.Undelivered && e.Reason == "" && IsOurs(e.Fault)
}

// IsOurs reports whether a message that failed for that fault failed because of the shop's rate, deadline or sender.
func IsOurs(fault gateway.Fault) bool {
	return fault == gateway.FaultRate || fault == gateway.FaultValidity || fault == gateway.FaultSender
}

// followIfDue gives the last notice its successor by rule, which keeps its deadline: a resend, or else a mail.
func (c *Chain) followIfDue() {
	last := c.Last()
	if last.MayResend() != nil || c.Reached(last) != nil || last.Expired() || last.Unwanted || last.Overtaken() {
		return
	}
	failed, resends := last, last.AutoResend+1
	if last.Superseded {
		// The last notice was canceled in favour of an earlier text, which has since failed. It never went, so it spent no resend.
		failed, resends = c.lastUndelivered(), last.AutoResend
		if failed != nil && resends == 0 {
			last.note("", "Made again as "+c.add().ID+", because the earlier text did not arrive after all.")
			return
		}
	}
	if failed == nil || failed.Unwanted {
		return
	}
	if failed.deservesResend() && last.Timing.AutoResends > 0 {
		c.resendByRule(failed, resends)
	}
	if last.ResentAs == "" && failed.deservesMail() && !c.Mailed() {
		c.followByMail()
	}
}

func (c *Chain) resendByRule(failed *Entry, resends int) {
	last := c.Last()
	if failed.State == notice.Undelivered {
		failed.endReview()
	}
	switch limit := last.Timing.AutoResends; {
	case resends > limit:
		last.note("", "Not resent: its automatic resends are spent.")
	case c.Suspended:
		last.note("", "Not resent: "+suspended+".")
	default:
		next := c.add()
		next.AutoResend = resends
		if failed.State == notice.Undelivered {
			next.leaveRouteOf(failed)
		}
		last.note("", fmt.Sprintf("Resent automatically as %s (%d of %d).", next.ID, resends, limit))
	}
}

// leaveRouteOf makes a resend prefer the route after the one that dropped the earlier text.
// It does so by counting the resend as held HoldsBeforeSpare times by that route.
func (e *Entry) leaveRouteOf(dropped *Entry) {
	e.Route, e.Holds = dropped.Route, HoldsBeforeSpare
	if e.Reason == "" {
		// There may be no other route, and a full queue needs time to drain.
		e.Reason, e.Cause = notice.WaitHeld, dropped.Cause
		e.ReadyAt = e.ReadyAt.Add(backoff.Doubled(e.Timing.ReconcileEvery, e.AutoResend, backoff.NoLimit))
	}
}

// LeavesItsRoute reports whether a pending notice should prefer the route after its own, which keeps holding it
// or has dropped the text before it. A route that is only at its rate limit is not left.
func (e *Entry) LeavesItsRoute() bool {
	if e.Attempts == 0 {
		return e.Holds >= HoldsBeforeSpare && e.AutoResend > 0
	}
	return e.Holds >= HoldsBeforeSpare && e.Reason == notice.WaitHeld && e.Fault != gateway.FaultRate
}

func (c *Chain) lastUndelivered() *Entry {
	for _, e := range slices.Backward(c.Notices) {
		if e.State == notice.Undelivered {
			return e
		}
	}
	return nil
}

// add makes the last notice's successor, which inherits everything.
func (c *Chain) add() *Entry {
	last := c.Last()
	next := &Entry{
		ID: fmt.Sprint(OriginalID(last.ID), "~", len(c.Notices)+1), State: notice.Pending, Timing: last.Timing, ResendOf: last.ID,
		To: last.To, Text: last.Text, TimeZone: last.TimeZone, Brand: last.Brand, Order: last.Order,
		Parcel: last.Parcel, Urgent: last.Urgent, Metadata: last.Metadata, TraceParent: last.TraceParent,
		Wording: last.Wording, Email: last.Email, Channel: last.Channel, Mail: last.Mail, Edition: last.Edition,
		SendAfter: last.SendAfter, ExpiresAt: last.ExpiresAt, FreshFrom: last.FreshFrom, ReadyAt: last.Now,
	}
	if next.SendAfter.After(next.ReadyAt) {
		next.Reason, next.ReadyAt = notice.WaitSendAfter, next.SendAfter
	}
	next.Synced(last.Now)
	last.ResentAs, c.Added, c.Notices = next.ID, next, append(c.Notices, next)
	return next
}

// suspendedWait is how often an automatic resend that is held by a suspension asks again.
const suspendedWait = time.Hour

// WaitOutSuspension keeps back an automatic resend that was made before resends were suspended, and returns for how long.
// The absence that it follows may be as wrong as the one that was overturned.
func (e *Entry) WaitOutSuspension(chain *Chain) time.Duration {
	if e.State != notice.Pending || e.AutoResend == 0 || !chain.Suspended {
		return 0
	}
	if e.Reason != notice.WaitHeld || e.Holds == 0 || e.Fault != "" {
		e.become(notice.Pending, notice.WaitHeld, Cause{Detail: suspended})
		e.Holds++
		e.note("", "Waiting: "+suspended+".")
	}
	e.ReadyAt, e.Unsaved.Any = e.Clock().Add(suspendedWait), true
	return suspendedWait
}
