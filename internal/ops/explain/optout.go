package explain

import (
	"slices"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// twilioStop is Twilio's refusal to text someone who has replied STOP to that sender.
const twilioStop = "twilio:21610"

// optedOut returns a clause that follows "because", and a sentence on how the customer gets texts again.
// It blames a reply only on evidence, as an operator or another system may have entered the opt-out.
func (s Story) optedOut(e *lifecycle.Entry) (because, wayBack string) {
	const replied = "you replied STOP to our texts"
	optOut, stands := s.optOuts[e.To]
	switch {
	case stands && (optOut.Source == ledger.OptOutByOperator || optOut.Source == ledger.OptOutByImport):
		return "your number is on our list of those who want no texts", " Tell us if you want them again."
	case stands && optOut.Source == ledger.OptOutByReply:
		return replied, " Reply START to get them again."
	case s.lifted(e) || e.Erased() && e.Code == "":
		return "your number was opted out of our texts at the time", ""
	case e.Code == twilioStop || !stands && e.Code == "" && !e.LastPost.IsZero(): // The first release stored no code.
		return replied, " Reply START to get them again."
	case stands || e.Code != "":
		return "our provider has your number down as opted out of our texts", " Reply START to get them again."
	}
	return "your number was opted out of our texts at the time", ""
}

func (s Story) lifted(e *lifecycle.Entry) bool {
	_, lifted := s.lifts[e.To]
	return lifted
}

// OptOut returns the opt-out that stands against a notice's number, or nil.
func (s Story) OptOut(r ledger.Record) *ledger.OptOut {
	if optOut, stands := s.optOuts[r.To]; stands {
		return &optOut
	}
	return nil
}

// optOutFacts is for staff, and empty unless the number is opted out now.
func (s Story) optOutFacts(e *lifecycle.Entry) string {
	optOut, stands := s.optOuts[e.To]
	if !stands {
		return ""
	}
	return "The number has been opted out since " + utc(optOut.Since) + ": " + optOut.Why() + ". "
}

// afterOptOut says what can be done for a text that an opt-out has stopped, or whose resend it would stop.
func (t teller) afterOptOut(e *lifecycle.Entry) string {
	switch {
	case slices.Contains(e.OptOuts, lifecycle.KeyLost):
		return "The opt-outs cannot be read, so a resend would wait. " + t.advise("run `sendonce doctor` and mend what it names")
	case slices.Contains(e.OptOuts, lifecycle.EveryRoute):
		return t.optOutFacts(e) + "A resend will not go until the customer opts in again by replying START, or an admin lifts the opt-out."
	case t.lifts[e.To].By != "" && e.Code != "":
		return "An admin has lifted the opt-out, but the gateway may refuse a resend until the customer replies START."
	case t.lifts[e.To].By != "":
		return "An admin has lifted the opt-out. If the customer had replied STOP, the gateway may refuse a resend until they reply START. " +
			t.advise("resend it if the customer still needs it")
	case len(e.OptOuts) == 0 && (t.lifted(e) || e.LastPost.IsZero() && e.Code == ""):
		return "The opt-out has since been lifted. " + t.advise("resend it if the customer still needs it")
	}
	return t.optOutFacts(e) + "A resend is refused until the customer opts in again, usually by replying START."
}

// OptOutWarning says what the opt-outs will do to a resend. It is empty if they leave it alone.
func OptOutWarning(resend *lifecycle.Entry) string {
	switch {
	case resend.ByEmail || len(resend.OptOuts) == 0:
		return ""
	case slices.Contains(resend.OptOuts, lifecycle.KeyLost):
		return "It will wait, because the opt-outs cannot be read."
	case slices.Contains(resend.OptOuts, lifecycle.EveryRoute):
		return "It will not go as a text, because the number is opted out."
	}
	return "It will not go as a text unless the customer has replied START, because the gateway has the number as opted out."
}
