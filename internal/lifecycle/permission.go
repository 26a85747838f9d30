package lifecycle

import (
	"strings"

	"github.com/sendonce/sendonce/notice"
)

// Refusal is an action that the notice's state forbids. Its text is fit for an operator.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// ErrFactsChanged refuses an action that was confirmed on facts which no longer hold.
const ErrFactsChanged = Refusal("the notice has changed since you confirmed, so nothing was done; look at it again")

// Each May method returns nil if the action would change the notice, and else a Refusal.

// MayCancel allows a notice that could still be posted or resent by itself.
func (e *Entry) MayCancel() error {
	switch {
	case e.Silent():
		return e.silence()
	case e.State == notice.NotSent:
		return Refusal("it has already ended as not sent, so there is nothing to cancel")
	case e.State.Closed():
		return Refusal("it is already " + string(e.State) + ": it has gone out, so there is nothing to cancel")
	case e.Reason == notice.Canceled:
		return Refusal("it is already canceled")
	}
	return nil
}

// Cancel forbids any further post. Canceling twice is no error.
func (e *Entry) Cancel(by string) error {
	if e.Reason != notice.Canceled {
		if err := e.MayCancel(); err != nil {
			return err
		}
	}
	e.Stop(notice.Canceled, "it was canceled", by)
	return nil
}

// Cancel cancels the notice or, if a rule has followed it with a resend or a mail, that successor. The order service knows only the id that it offered.
// It returns the notice that it canceled.
func (c *Chain) Cancel(e *Entry, by string) (*Entry, error) {
	if last := c.Last(); (last.AutoResend > 0 || last.ByEmail() && !e.ByEmail()) && (last.MayCancel() == nil || last.Reason == notice.Canceled) {
		e = last
	}
	return e, e.Cancel(by)
}

// MayResend allows a closed notice that has no successor yet.
func (e *Entry) MayResend() error {
	switch {
	case e.Silent():
		return e.silence()
	case e.ResentAs != "" && e.Email != "" && !e.ByEmail():
		return Refusal("it was already followed by " + e.ResentAs) // That may be a mail, which is no resend.
	case e.ResentAs != "":
		return Refusal("it was already resent as " + e.ResentAs)
	case e.ByEmail() && e.State == notice.Unconfirmed && !e.Erased():
		return Refusal("the email may have gone out, and a resend could send it twice; resolve it first")
	case !e.State.Closed() && !e.Erased():
		return Refusal("it is still " + string(e.State) + ", and a resend could text the customer twice; wait, or cancel or resolve it first")
	case e.Erased():
		return Refusal("its " + e.Traits().Contact + " and text have been erased; offer a new notice")
	}
	return nil
}

// MayResolveSent allows a notice that was posted and has no message: one in doubt, or one closed as absent.
func (e *Entry) MayResolveSent() error {
	if !e.State.InDoubt() && e.Absence == "" {
		return e.notInDoubt()
	}
	return nil
}

// MayResolveAbsent allows an unconfirmed notice whose settle time has passed.
func (e *Entry) MayResolveAbsent() error {
	switch {
	case !e.State.InDoubt():
		return e.notInDoubt()
	case e.Halt != "":
		return Refusal("the database may have forgotten a try; resolve it once sendonce has caught up")
	case e.State == notice.Sending:
		return Refusal("it is still sending; wait until its attempts are over")
	case !e.Settled() && e.ByEmail():
		return Refusal("the email could still show up in your provider's log until " + e.settlesInWords() + "; resolve it after that")
	case !e.Settled():
		return Refusal("its last try could still become a text until " + e.settlesInWords() + "; resolve it after that")
	}
	return nil
}

func (e *Entry) notInDoubt() error {
	return Refusal("it is " + strings.ReplaceAll(string(e.State), "_", " ") + ", not in doubt, so there is nothing to resolve")
}

func (e *Entry) settlesInWords() string {
	return e.SettlesAt().UTC().Format("2 January 2006 at 15:04:05 MST")
}
