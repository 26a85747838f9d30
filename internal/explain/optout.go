package explain

import (
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// twilioStop is Twilio's refusal to text someone who has replied STOP to that sender.
const twilioStop = "twilio:21610"

// optedOut returns a clause that follows "because", and a sentence on how the customer gets texts again.
// It blames a reply only on evidence, as an operator or another system may have entered the opt-out.
func optedOut(e *lifecycle.Entry) (because, wayBack string) {
	const replied = "you replied STOP to our texts"
	const atTheTime, tellUs = "your number was opted out of our texts at the time", " Tell us if you want them again."
	optOut, stands := e.OptOuts.OptOut, e.OptOuts.Stands()
	listed := stands && (optOut.Source == optout.ByOperator || optOut.Source == optout.ByImport)
	// An opt-out that began after the notice closed is not the one that stopped it.
	later := stands && e.Reason == notice.OptedOut && !e.ClosedAt.IsZero() && optOut.Since.After(e.ClosedAt)
	switch {
	case later && listed:
		return atTheTime, tellUs
	case later && e.Code == "":
		return atTheTime, " Reply START to get them again."
	case listed:
		return "your number is on our list of those who want no texts", tellUs
	case stands && optOut.Source == optout.ByReply:
		return replied, " Reply START to get them again."
	case e.OptOuts.Lift != nil || e.Erased() && e.Code == "":
		return atTheTime, ""
	case e.Code == twilioStop || !stands && e.Code == "" && !e.LastPost.IsZero(): // The first release stored no code.
		return replied, " Reply START to get them again."
	case stands || e.Code != "":
		return "our provider has your number down as opted out of our texts", " Reply START to get them again."
	}
	return atTheTime, ""
}

// optOutFacts is for staff, and empty unless the number is opted out now.
func optOutFacts(e *lifecycle.Entry) string {
	optOut := e.OptOuts.OptOut
	if optOut == nil {
		return ""
	}
	return "The number has been opted out of " + optOut.Scope() + " since " + utc(optOut.Since) + ": " + optOut.Why() + ". "
}

// afterOptOut says what can be done for a text that an opt-out has stopped, or whose resend it would stop.
func (t teller) afterOptOut(e *lifecycle.Entry) string {
	lift := e.OptOuts.Lift
	switch byAdmin := lift != nil && lift.By != ""; {
	case e.OptOuts.Stands() && len(e.OptOuts.AskedRoutes) == 0:
		return optOutFacts(e) + "A resend will not go until the customer opts in again by replying START, or an admin lifts the opt-out."
	case byAdmin && e.Code != "":
		return "An admin has lifted the opt-out, but the gateway may refuse a resend until the customer replies START."
	case byAdmin:
		return "An admin has lifted the opt-out. If the customer had replied STOP, the gateway may refuse a resend until they reply START. " +
			t.advise("resend it if the customer still needs it")
	case !e.OptOuts.Stands() && (lift != nil || e.LastPost.IsZero() && e.Code == ""):
		return "The opt-out has since been lifted. " + t.advise("resend it if the customer still needs it")
	}
	return optOutFacts(e) + "A resend is refused until the customer opts in again, usually by replying START."
}

// OptOutWarning says what the opt-outs will do to a resend. It is empty if they leave it alone.
func OptOutWarning(resend *lifecycle.Entry) string {
	switch {
	case !resend.Traits().ToPhone || !resend.OptOuts.Stands():
		return ""
	case len(resend.OptOuts.AskedRoutes) == 0:
		return "It will not go as a text, because the number is opted out."
	}
	return "It will not go as a text unless the customer has replied START, because the gateway has the number as opted out."
}
