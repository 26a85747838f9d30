package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	// underWayFor is how long "on its way" stays a fair thing to say. Most texts arrive within seconds.
	underWayFor = time.Hour
	// reportWithin outlasts the status polls.
	reportWithin = 24 * time.Hour

	cannotFind = "If the customer cannot find it, check the number, and their blocked or filtered messages."
	over       = "It will not be sent again by itself. "
	movedOn    = "its parcel was withdrawn, or a later notice about it has gone"
	replaced   = "Nothing needs doing: a later notice about its parcel took its place."
)

// whenSent says "by" for a message that was found in the log, with no post on record. The ledger knows only when it was found.
func (t teller) whenSent(r readback.Record) string {
	if r.LastPost == nil {
		return "by " + t.Clock().Say(*SentAt(r))
	}
	return "on " + t.Clock().Say(*SentAt(r))
}

func (t teller) accepted(r readback.Record) (predicate, next string) {
	sent, noMore := *SentAt(r), "Nothing more will be sent."
	if _, fallback := t.fallback(r.Entry, time.Time{}); fallback != "" && !r.Entry.Expired() {
		noMore = "No other text will be sent." + fallback
	}
	switch age, when := r.Entry.Now.Sub(sent), t.whenSent(r); {
	case age < underWayFor:
		return "is on its way: we sent it " + when + ". Your carrier has not confirmed that it arrived.",
			noMore + " The carrier's report usually follows soon, though some carriers never give one."
	case age < reportWithin:
		return "left us " + when + ", but your carrier has not confirmed that it arrived.",
			noMore + " A report may still come, though some carriers never give one. " + cannotFind
	default:
		return "left us " + when + ", but your carrier never told us whether it arrived.",
			"Nothing more will be sent, and no report is expected any more. " + cannotFind
	}
}

func (t teller) delivered(r readback.Record) (predicate, next string) {
	return "arrived: we sent it " + t.whenSent(r) + ", and your carrier confirmed the delivery.", "Nothing more will happen. " + cannotFind
}

// customerCauses words the gateways' codes whose cause is on the customer's side.
var customerCauses = map[string]string{
	"twilio:21211":              "the number that we have for you is not valid",
	"twilio:21614":              "the number that we have for you is not a mobile number",
	"twilio:30003":              "your phone was off or out of reach",
	"twilio:30004":              "it was blocked on the way to your number",
	"twilio:30005":              "the number that we have for you is unknown or out of service",
	"twilio:30006":              "the number that we have for you is a landline, or its carrier could not be reached",
	"twilio:30007":              "it was filtered as unwanted on its way to you",
	"bird:invalid_destination":  "the number that we have for you is unknown or out of service",
	"bird:unreachable":          "your phone was off or out of reach",
	"bird:blocked_by_recipient": "your phone blocks our texts",
	"bird:landline_unreachable": "the number that we have for you is a landline",
	"bird:blocked_by_carrier":   "your carrier filtered it",
}

var faultCauses = map[gateway.Fault]string{
	gateway.FaultRecipient: "it could not be delivered to this number",
	gateway.FaultCarrier:   "your carrier did not pass it on",
	gateway.FaultGateway:   "of a failure at our provider",
	gateway.FaultRate:      "we sent more texts than our provider could take",
	gateway.FaultValidity:  "it waited too long at our provider",
	gateway.FaultSender:    "of a problem with our own texting account",
}

// mayHaveArrived reports whether the gateway gave up on a message that it had passed on.
func mayHaveArrived(e *lifecycle.Entry) bool {
	return e.Fault == gateway.FaultGateway && slices.Contains([]string{"twilio:30410", "bird:expired"}, e.Code)
}

// failed speaks of a text that is undelivered or not sent.
func (s Story) failed(r readback.Record) string {
	predicate := "did not arrive"
	if r.State == notice.NotSent {
		predicate = "was not sent"
	}
	switch {
	case r.Reason == notice.OptedOut:
		because, wayBack := optedOut(r.Entry)
		return predicate + ", because " + because + "." + wayBack
	case r.State == notice.NotSent:
		return notSent(r)
	}
	return undelivered(r)
}

func undelivered(r readback.Record) string {
	switch because := cmp.Or(customerCauses[r.Code], faultCauses[r.Entry.Fault]); {
	case mayHaveArrived(r.Entry):
		return "may not have arrived: our provider gave up waiting for your carrier's answer."
	case because == "":
		// The first release stored neither a code nor a fault.
		return "did not arrive."
	default:
		return "did not arrive, because " + because + "."
	}
}

var stopCauses = map[notice.Reason]string{
	notice.Rejected: "our provider refused the number or the message",
	notice.Blocked:  "we don't send texts to this number",
	notice.Expired:  "it was out of date before we could send it",
	notice.Canceled: "we canceled it",
	notice.Absent:   "it was lost on its way to our provider",
	notice.Replaced: "a later message about this parcel took its place",
	notice.TooMany:  "we had already sent you as many messages as we allow in a day",
}

func notSent(r readback.Record) string {
	because := stopCauses[r.Reason]
	if r.Reason == notice.Rejected {
		because = cmp.Or(customerCauses[r.Code], because)
	}
	return "was not sent, because " + because + "."
}

func (t teller) tooMany() string {
	return "The order service may have offered too many by mistake. " + t.advise("resend it if the customer should have it, as no limit stops a resend by hand")
}

// afterFailure says what can be done for a customer who has no text and none to come.
func (t teller) afterFailure(r readback.Record) string {
	e, last := r.Entry, t.Last().Entry
	if r.Reason == notice.Replaced {
		return replaced
	}
	if last.Erased() {
		return "Nothing more will be sent. Its number and text were erased, so another try needs a new notice."
	}
	blocked, isBlocked := t.policy.Blocked(last.To)
	switch {
	case r.Reason == notice.OptedOut || last.OptOuts.Stands():
		return over + t.afterOptOut(last)
	case isBlocked:
		return over + "A resend would be blocked: " + blocked + ". " + t.advise("allow the number, or resend it with a corrected one")
	case r.Reason == notice.Blocked:
		return over + "The allow-lists no longer forbid this number. " + t.advise("resend it")
	case r.Reason == notice.Canceled || e.StoppedInDoubt:
		return over + "It was stopped on purpose. " + t.advise("resend it only if it should go after all")
	case r.Reason == notice.TooMany:
		return over + t.tooMany()
	case r.Reason == notice.Expired:
		return over + t.advise("resend it if it is still worth telling")
	case r.Reason == notice.Rejected || e.Fault == gateway.FaultRecipient:
		return over + "Check the number with the customer. " + t.advise("resend it, with the number or the text corrected if need be")
	case mayHaveArrived(e):
		return over + "It may have arrived, so ask the customer first. " + t.advise("resend it if they do not have it")
	case r.Reason == notice.Absent && e.Absence == lifecycle.Proved:
		return "It will not be sent again by itself" + inBrackets(t.noAutoResend(e)) + ". " + t.advise("resend it if the customer still needs it")
	case r.Reason == notice.Absent:
		return over + "It was never proved that it was not sent, so ask the customer first. " + t.advise("resend it if they do not have it")
	}
	return over + t.advise("resend it once the cause is mended")
}
