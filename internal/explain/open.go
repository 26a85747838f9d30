package explain

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Each function here returns the rest of a sentence that starts "Your text", and what comes next.

const (
	notYet   = "has not gone out yet. "
	never    = "has not gone out, and will not, because "
	notSetUp = notYet + "Something is missing from our own set-up, which we must put right first."
)

func expiry(e *lifecycle.Entry) string { return " It expires at " + utc(e.Expiry()) + "." }

func (t teller) pending(r readback.Record) (predicate, next string) {
	e, readyAt := r.Entry, r.Entry.ReadyAt
	if e.Reason == notice.WaitTwin {
		readyAt = time.Time{} // The end of the twin's doubt wakes it early.
	}
	f := t.forecast(e, readyAt)
	mailed, fallback := t.fallback(e, readyAt)
	switch {
	case f.blocked != "":
		if predicate = never + "we don't send texts to this number."; !t.policy.BlockedByCountry(e.To) {
			fallback = noMailAfterStop(e)
		} else if mailed {
			predicate += " We will email you instead."
		}
		return predicate, "It will close as blocked when its turn comes: " + f.blocked + "." + fallback
	case f.optedOut && !f.asked && !e.Expired():
		because, wayBack := optedOut(e)
		if predicate = never + because + "." + wayBack; mailed {
			predicate += " We will email you instead."
		}
		return predicate, optOutFacts(e) + "It will close as opted out when its turn comes." + fallback
	case f.expires:
		predicate, next = t.tooLate(e, f)
		return predicate, next + noMailAfterStop(e)
	case f.asked:
		because, _ := optedOut(e)
		return notYet + "It will go only if you have replied START, because " + because + ".",
			optOutFacts(e) + "That route is asked again, as only it would know of a START." + expiry(e) + fallback
	}
	predicate, next = t.waiting(r, f)
	return predicate, next + fallback
}

// waiting speaks of a pending text that nothing forbids.
func (t teller) waiting(r readback.Record, f forecast) (predicate, next string) {
	e := r.Entry
	switch spare := t.spare(e); {
	case r.Reason == notice.WaitUnconfigured || f.unrouted:
		return notSetUp, t.lack(r) + expiry(e)
	case t.pause(e) != "":
		return notYet + "We have paused our texts for now.", t.paused(e, f)
	case r.Reason == notice.WaitHeld && e.Fault == gateway.FaultSender && spare == "":
		return notYet + "There is a problem with our own texting account, which we must put right first.",
			"The gateway refuses our account or sender, and waiting will not mend that. " + t.advise("run `sendonce doctor` and mend what it names") + expiry(e)
	case f.quiet || e.Reason == notice.WaitQuietHours && f.at.After(e.Now):
		return notYet + "We don't text during quiet hours, so it is due to go on " + t.Clock().Say(f.at) + ".",
			"It waits for quiet hours to end, at " + utc(f.at) + "." + t.night(e)
	case e.SendAfter.After(e.Now):
		return t.scheduled(e, f)
	case r.Reason == notice.Replaced:
		return givesWay(e)
	case r.Reason == notice.WaitDailyLimit:
		return t.atDailyLimit(e)
	case r.Reason == notice.WaitTwin:
		return notYet + "We are first checking whether an identical one reached you.",
			"It waits while the same text to the same number is in doubt." + expiry(e)
	case r.Reason == notice.WaitHeld && spare != "" && e.Attempts == 0:
		return notYet + "There is a delay, and we are trying again.",
			"The route " + e.Route + " dropped the last text, so after a short wait this one takes the route " + spare + "." + expiry(e)
	case r.Reason == notice.WaitHeld && spare != "":
		return notYet + "There is a delay, and we are trying again.",
			"The route " + e.Route + " did not take it, and nothing was sent. If that goes on, it moves to the route " + spare + "." + expiry(e)
	case r.Reason == notice.WaitHeld:
		return notYet + holds[e.Fault], "It waits until the gateway takes our messages again" + inBrackets(cmp.Or(r.Detail, t.hold(e))) + "." + expiry(e)
	case r.Reason == notice.WaitRate:
		return notYet + "It is waiting its turn.", "It waits for its turn under SENDONCE_RATE." + expiry(e)
	}
	return due(e)
}

func due(e *lifecycle.Entry) (predicate, next string) {
	return notYet + "It is waiting its turn.", "It is due, and waits for a worker." + unworded(e) + expiry(e)
}

func givesWay(e *lifecycle.Entry) (predicate, next string) {
	return notYet + "A later message about this parcel is due to take its place.",
		"It closes as replaced once the later notice is tried, and goes after all if that one ends untried." + expiry(e)
}

func (t teller) atDailyLimit(e *lifecycle.Entry) (predicate, next string) {
	return notYet + "We have reached the most messages that we send in a day.",
		"It waits until its brand is under its daily limit again, as older messages turn 24 hours old. " +
			t.advise("raise SENDONCE_DAILY_LIMIT or the brand's daily_limit and restart the service, if these messages are all meant to go") + expiry(e)
}

// unworded warns that a notice's template has not been tried yet.
func unworded(e *lifecycle.Entry) string {
	if e.Words() != "" || e.Template == "" {
		return ""
	}
	return " It must first be worded from the template " + e.Template + ", and will wait if that fails."
}

func (t teller) tooLate(e *lifecycle.Entry, f forecast) (predicate, next string) {
	if !f.at.After(e.Now) {
		return never + "it is now out of date.",
			"It expired at " + utc(e.Expiry()) + ", and will close as not sent. " + t.advise("resend it after that, if it is still worth telling")
	}
	return never + "it will be out of date before we may send it.",
		"It expires at " + utc(e.Expiry()) + ", and may not be sent until " + utc(f.at) + ". " + t.advise("resend it once it has closed, if it is still worth telling")
}

func (t teller) scheduled(e *lifecycle.Entry, f forecast) (predicate, next string) {
	return notYet + "It is scheduled for " + t.Clock().Say(f.at) + ".", "It waits for its send_after time, " + utc(f.at) + "." + unworded(e)
}

func (t teller) paused(e *lifecycle.Entry, f forecast) string {
	next := "It waits while " + t.pause(e) + ". " + t.advise("resume sending when it is safe")
	if f.at.After(e.Now) {
		next += " Even then it waits until " + utc(f.at) + "."
	}
	return next + expiry(e)
}

// lack says what the settings are missing, and how to supply it.
func (t teller) lack(r readback.Record) string {
	e := r.Entry
	switch f := t.forecast(e, time.Time{}); {
	case t.lacksBrand(e):
		return "Its brand, " + e.Brand + ", is not in the settings. " + t.advise("add the brand to SENDONCE_CONFIG and restart the service")
	case f.unrouted && e.ByEmail():
		return "It waits, because " + noMailing + ". " + t.advise(setUpMail)
	case f.unrouted:
		return "Its brand has no route for its country. " + t.advise("add one to SENDONCE_CONFIG and restart the service")
	case e.Template != "" && (e.Unrendered() || e.MailUnworded()):
		return "It cannot be worded from the template " + e.Template + inBrackets(e.Detail) + ". It goes by itself once that is mended. " +
			t.advise("mend the template, or else cancel the notice and resend it with a text")
	}
	return "The settings lacked something when it was last tried" + inBrackets(e.Detail) + ". It goes by itself once that is mended. " +
		t.advise("run `sendonce doctor` if it goes on waiting")
}

// A notice that waits behind an open breaker has no fault of its own, so nobody is blamed for it.
var holds = map[gateway.Fault]string{
	"":                     "Our texts are held up at the moment.",
	gateway.FaultRecipient: "Our texts are held up at the moment.",
	gateway.FaultSender:    "Our texts are held up at the moment.",
	gateway.FaultCarrier:   "Our texts are held up at the moment.",
	gateway.FaultGateway:   "There is a delay at our provider.",
	gateway.FaultRate:      "We are sending many texts, and it is waiting its turn.",
	gateway.FaultValidity:  "We are sending many texts, and it is waiting its turn.",
}

func inBrackets(cause string) string {
	if cause == "" {
		return ""
	}
	return " (" + cause + ")"
}
