package explain

import (
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// mayBeForgotten reports whether all that can be said of a notice turns on a time that the database may have forgotten.
func mayBeForgotten(r readback.Record) bool {
	if r.State != notice.Pending {
		return r.State == notice.Unconfirmed && r.Entry.OnlyGapDoubt()
	}
	return r.Reason == notice.WaitCatchingUp || r.Reason == notice.WaitMoved || r.Entry.Gap != nil && r.Reason != notice.WaitUnconfigured
}

// forgotten speaks of a notice whose post the database may have forgotten, so it never says that the message has not gone out.
func (t teller) forgotten(r readback.Record) (predicate, next string) {
	const (
		unknown = "may or may not have gone out: "
		lost    = "The database may have forgotten that it was tried. "
	)
	e := r.Entry
	predicate = unknown + "we are checking our records."
	if r.State == notice.Unconfirmed && e.Reason != "" {
		predicate += " We will not send it from now on."
	}
	switch {
	case e.Awaiting == lifecycle.AwaitMail, e.ByEmail() && e.Gap != nil && e.Halt == "":
		return unknown + "we had a problem with our records. Please look in your inbox and your spam folder.",
			lost + "An email cannot be looked up, so it is left unconfirmed, and is not repeated. " + t.advise("check the mail provider's log and resolve it")
	case e.Halt == notice.WaitMoved:
		return predicate, "This ledger was restored or copied, and sends nothing until a person says which. " +
			t.advise("run `sendonce resume --real` if it is the real one, or `sendonce resume --copy`")
	case e.Halt != "":
		next = "The database has restarted, or was restored or upgraded, so it waits while the gateway's log is read for forgotten texts."
	case e.Awaiting == lifecycle.AwaitOperator:
		return predicate, lost + "The gateway's log holds a message from that time which may be this one, or another notice's that is yet to be offered again. " +
			t.advise("check the gateway's log and resolve it")
	default:
		next = lost + "It is first looked up in the gateway's log."
	}
	switch pause := t.pause(e); {
	case r.State == notice.Unconfirmed && e.Reason != "":
		next += " If no message exists, it closes as not sent."
	case pause != "":
		next += " It also waits while " + pause + "."
	}
	return predicate, next
}
