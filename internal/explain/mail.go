package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	notEmailed = "we don't send email to this address"
	noMailing  = "email is not set up for its brand"
	setUpMail  = "set SENDONCE_SMTP_URL and SENDONCE_EMAIL_FROM (or the brand's email_from), and restart the service"
)

// mail returns the rest of a sentence that starts "Your email", and what comes next.
func (t teller) mail(r readback.Record) (predicate, next string) {
	switch r.State {
	case notice.Pending:
		return t.pendingMail(r)
	case notice.Sending:
		return "is being sent now. We have no confirmation yet.",
			"It waits for the mail server's answer. If that is lost, it stays unconfirmed and is not repeated."
	case notice.Unconfirmed:
		next = "It stays unconfirmed: an email cannot be looked up, and it is not repeated, as the customer could get it twice."
		if !r.Entry.Erased() {
			next += " " + t.advise("check the mail provider's log and resolve it")
		}
		return "may or may not have gone out: our mail server never confirmed it. Please look in your inbox and your spam folder.", next
	case notice.NotSent:
		return "was not sent, because " + cmp.Or(mailStops[r.Reason], stopCauses[r.Reason]) + ".", t.afterFailedMail(r)
	default:
		return "left us on " + t.Clock().Say(*SentAt(r)) + ": our mail server took it, but does not tell us whether it reached you.",
			"Nothing more will be sent, and no report will come. If the customer cannot find it, check the address, and their spam folder."
	}
}

var mailStops = map[notice.Reason]string{
	notice.Rejected: "our mail server refused the address or the message",
	notice.Blocked:  notEmailed,
	notice.Absent:   "it was lost on its way to our mail server",
}

func (t teller) pendingMail(r readback.Record) (predicate, next string) {
	e := r.Entry
	f := t.forecast(e, e.ReadyAt)
	switch {
	case f.blocked != "":
		return never + notEmailed + ".", "It will close as blocked when its turn comes: " + f.blocked + "."
	case f.expires:
		return t.tooLate(e, f)
	case f.unrouted || r.Reason == notice.WaitUnconfigured:
		return notSetUp, t.lack(r) + expiry(e)
	case t.pause(e) != "":
		return notYet + "We have paused our messages for now.", t.paused(e, f)
	case e.SendAfter.After(e.Now):
		return t.scheduled(e, f)
	case r.Reason == notice.Replaced:
		return givesWay(e)
	case r.Reason == notice.WaitDailyLimit:
		return t.atDailyLimit(e)
	case r.Reason == notice.WaitHeld && e.Fault == gateway.FaultSender:
		return notYet + "There is a problem with our own email account, which we must put right first.",
			"The mail server refuses our account or sender" + inBrackets(r.Detail) + ". " + t.advise("run `sendonce doctor` and mend what it names") + expiry(e)
	case r.Reason == notice.WaitHeld || t.hold(e) != "":
		return notYet + "There is a delay at our mail server, and we keep trying.",
			"Nothing was sent. It waits until the mail server takes it" + inBrackets(cmp.Or(r.Detail, t.hold(e))) + "." + expiry(e)
	}
	return due(e)
}

func (t teller) afterFailedMail(r readback.Record) string {
	if r.Reason == notice.Replaced {
		return replaced
	}
	if r.Entry.Erased() {
		return "Nothing more will be sent. Its address and text were erased, so another try needs a new notice."
	}
	switch blocked := t.forecast(r.Entry, time.Time{}).blocked; {
	case blocked != "":
		return over + "A resend would be blocked: " + blocked + ". " + t.advise("allow the address first")
	case r.Reason == notice.Rejected:
		return over + "Check the address with the customer. A wrong one needs a new notice. " + t.advise("resend it if the address is right, or with a number to text")
	case r.Reason == notice.TooMany:
		return over + t.tooMany()
	case r.Reason == notice.Canceled:
		return over + "It was stopped on purpose. " + t.advise("resend it only if it should go after all")
	}
	return over + t.advise("resend it if the customer still needs it")
}

// textBefore returns the text in whose place a mail goes, if there is one.
func (s Story) textBefore(mail readback.Record) (readback.Record, bool) {
	place := slices.IndexFunc(s.Records, func(r readback.Record) bool { return r.ID == mail.ID })
	for _, r := range slices.Backward(s.Records[:place]) {
		if !r.Entry.ByEmail() && !r.Entry.Superseded {
			return r, !wentOut(r)
		}
	}
	return readback.Record{}, false
}

// fallback says whether a mail will follow a text that fails no sooner than then. It says nothing for a text with no address.
func (t teller) fallback(e *lifecycle.Entry, failsAt time.Time) (goes bool, next string) {
	if e.Email == "" {
		return false, ""
	}
	const none = " No email will follow, because "
	// If e is accepted and then fails, an earlier text with no delivery report no longer counts as telling the customer.
	_, told := t.went(func(other *lifecycle.Entry) bool {
		unreported := other.State == notice.Accepted && !other.ByEmail()
		return other.ID != e.ID && other.SamePhone(e) && other.SameText(e) && (!unreported || e.State != notice.Accepted && t.Chain.Reached(e) != nil)
	})
	switch f := t.forecast(e.AsMail(), failsAt); {
	case told:
		return false, ""
	case t.Chain.Mailed():
		return false, none + "the customer has had one."
	case e.Reason == notice.Canceled || e.Unwanted:
		return false, none + "it was canceled."
	case e.Overtaken():
		return false, none + movedOn + "."
	case f.expires:
		return false, none + "the notice expires first."
	case f.blocked != "":
		return false, none + f.blocked + "."
	case f.unrouted:
		return false, " If no text can arrive, an email is made in its place, but waits, because " + noMailing + "."
	case t.brandPaused || t.pause(e) == allPaused:
		return false, " If no text can arrive, an email is made in its place, but waits while sending is paused."
	case e.State.InDoubt():
		return true, " If no text can arrive, an email follows, but never while the text is in doubt."
	}
	return true, " If it turns out before " + utc(e.Expiry()) + " that no text can arrive, an email follows."
}

// MailIfAbsent says whether a mail would follow a text in doubt that an operator closed now. It is empty for a text with no address.
func (s Story) MailIfAbsent(r readback.Record) string {
	goes, next := teller{Story: s}.fallback(r.Entry, time.Time{})
	if goes {
		return "An email then follows in its place."
	}
	return strings.TrimSpace(next)
}

// noFallback says why a text that has failed was not followed by a mail.
func (t teller) noFallback(e *lifecycle.Entry) string {
	switch {
	case e.Email == "" || e.ResentAs != "":
		return ""
	case e.Reason == notice.Canceled || e.Reason == notice.Expired || e.Reason == notice.Blocked && !e.BlockedByCountry() || e.Unwanted || e.StoppedInDoubt:
		return noMailAfterStop(e)
	case e.Overtaken():
		return " No email follows, because " + movedOn + "."
	case e.Expired():
		return " No email follows, because the notice has expired."
	case t.Chain.Mailed():
		return " No email follows, because the customer has had one."
	}
	return ""
}

func noMailAfterStop(e *lifecycle.Entry) string {
	if e.Email == "" {
		return ""
	}
	return " No email follows a text that is canceled, out of date or blocked by SENDONCE_ONLY_TO."
}
