package lifecycle

import "github.com/sendonce/sendonce/notice"

// Silent reports whether the notice is a withdrawal or was already told. It has no recipient or words, and is never posted.
func (e *Entry) Silent() bool { return e.Withdraws || e.AlreadyTold }

// CloseIfSilent gives a silent notice the only outcome that it can have. No setting, pause or expiry bears on it.
func (e *Entry) CloseIfSilent() {
	switch {
	case e.State != notice.Pending:
	case e.Withdraws:
		e.become(notice.NotSent, notice.Withdrawal, Cause{Detail: "it withdraws the parcel " + e.Parcel})
		e.note("", "Nothing to send: "+e.Detail+".")
	case e.AlreadyTold:
		e.become(notice.NotSent, notice.ToldElsewhere, Cause{Detail: "the customer was told by the earlier system"})
		e.note("", "Nothing to send: "+e.Detail+".")
	}
}

// silence is the refusal of any action on a silent notice.
func (e *Entry) silence() error {
	if e.Withdraws {
		return Refusal("it is a withdrawal, which sends nothing and cannot be undone; to tell the customer after all, offer a new notice with a later occurred_at")
	}
	return Refusal("the customer was told by the earlier system, and it has no number or text; to tell them again, offer a notice with a new id")
}
