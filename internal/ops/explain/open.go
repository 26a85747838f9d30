package explain

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// Each function here returns the rest of a sentence that starts "Your text", and what comes next.

const (
	notYet   = "has not gone out yet. "
	never    = "has not gone out, and will not, because "
	notSetUp = notYet + "Something is missing from our own set-up, which we must put right first."
)

func expiry(e *lifecycle.Entry) string { return " It expires at " + utc(e.Expiry()) + "." }

func (t teller) pending(r ledger.Record) (predicate, next string) {
	e, readyAt := r.Entry, r.Entry.ReadyAt
	if e.Reason == notice.WaitTwin {
		readyAt = time.Time{} // The end of the twin's doubt wakes it early.
	}
	f := t.forecast(e, readyAt)
	mailed, fallback := t.fallback(e, readyAt)
	switch {
	case f.blocked != "":
		return never + "we don't send texts to this number.", "It will close as blocked when its turn comes: " + f.blocked + "." + noMailAfterStop(e)
	case f.optedOut && !f.asked && !e.Expired():
		because, wayBack := t.optedOut(e)
		if predicate = never + because + "." + wayBack; mailed {
			predicate += " We will email you instead."
		}
		return predicate, t.optOutFacts(e) + "It will close as opted out when its turn comes." + fallback
	case f.expires:
		predicate, next = t.tooLate(e, f)
		return predicate, next + noMailAfterStop(e)
	case f.asked:
		because, _ := t.optedOut(e)
		return notYet + "It will go only if you have replied START, because " + because + ".",
			t.optOutFacts(e) + "That route is asked again, as only it would know of a START." + expiry(e) + fallback
	}
	predicate, next = t.waiting(r, f)
	return predicate, next + fallback
}

// waiting speaks of a pending text that nothing forbids.
func (t teller) waiting(r ledger.Record, f forecast) (predicate, next string) {
	e := r.Entry
	switch spare := t.spare(e); {
	case r.Reason == notice.WaitUnconfigured || f.unrouted || f.keyLost:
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
	case r.Reason == notice.WaitTwin:
		return notYet + "We are first checking whether an identical one reached you.",
			"It waits while the same text to the same number is in doubt." + expiry(e)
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
		"It expires at " + utc(e.Expiry()) + ", and may not be posted until " + utc(f.at) + ". " + t.advise("resend it once it has closed, if it is still worth telling")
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
func (t teller) lack(r ledger.Record) string {
	e := r.Entry
	switch f := t.forecast(e, time.Time{}); {
	case f.keyLost:
		return "The key to the opt-outs is lost or changed, so every text waits. " + t.advise("run `sendonce doctor` and mend what it names")
	case t.lacksBrand(e):
		return "Its brand, " + e.Brand + ", is not in the settings. " + t.advise("add the brand to SENDONCE_CONFIG and restart the service")
	case f.unrouted && e.ByEmail:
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

func (t teller) inDoubt(r ledger.Record) (predicate, next string) {
	const unknown = "may or may not have gone out: we don't know yet, and are checking with our provider."
	e := r.Entry
	if r.State == notice.Sending {
		_, fallback := t.fallback(e, time.Time{})
		return "is being sent now. We have no confirmation yet.",
			"Attempts remain. If none brings a receipt, it becomes unconfirmed and the reconciler looks for one." + fallback
	}
	looking, mends := t.awaiting(e)
	mailed, fallback := t.fallback(e, e.SettlesAt())
	var byMail string
	if mailed && mends {
		byMail = " If we find in time that it did not go out, we will email you instead."
	}
	if e.Reason != "" {
		because := stopsInDoubt[e.Reason]
		if e.Reason == notice.OptedOut {
			clause, _ := t.optedOut(e)
			because = ", because " + clause
		}
		return unknown + " We will not send it again" + because + "." + byMail,
			"It will not be posted again, but an earlier post may have gone out. " + looking + fallback
	}
	promise, next := t.secondChance(e, byMail)
	if t.spare(e) != "" {
		looking = "While it is in doubt it stays with the route " + e.Route + ", as another could text the customer twice. " + looking
	}
	if !mends {
		promise = ""
	}
	return unknown + promise, looking + " " + next + fallback
}

var stopsInDoubt = map[notice.Reason]string{
	notice.Expired: ", because it is now out of date",
	notice.Blocked: ", because we don't send texts to this number",
}

// awaiting says what must happen for the doubt to end, and whether it will with no help.
func (t teller) awaiting(e *lifecycle.Entry) (next string, mends bool) {
	resolve := " " + t.advise("check the gateway's log and resolve it")
	switch e.Awaiting {
	case lifecycle.AwaitSettleTime:
		return "The gateway's log does not list it, but it could still become a text until " + utc(e.SettlesAt()) + ".", true
	case lifecycle.AwaitRepost:
		return "The gateway's log does not list it.", true
	case lifecycle.AwaitControl:
		return "The gateway's log does not list it. It closes once a later text shows that the log is up to date.", true
	case lifecycle.AwaitCanary:
		return "The gateway's log does not list it. It closes once the canary shows that the log is up to date.", true
	case lifecycle.AwaitLog:
		return "The gateway's log cannot be read, or lags. " + t.advise("run `sendonce doctor` for the cause"), false
	case lifecycle.AwaitOperator:
		return "The gateway's log holds a message that may be this one, which only a person can judge." + resolve, false
	case lifecycle.AwaitPurged:
		return "Messages from that time were deleted from the gateway's log, so no lookup can tell." + resolve, false
	case lifecycle.AwaitAccount:
		return "It was posted with another gateway account, whose log cannot be read from here." + resolve, false
	}
	return "The reconciler is looking for its receipt, and closes it as not sent only on evidence.", true
}

// secondChance says what happens if no message exists: a post with the same key, an automatic resend, or else the last resort.
func (t teller) secondChance(e *lifecycle.Entry, lastResort string) (promise, next string) {
	repost, resend := t.forecast(e, time.Time{}), t.forecast(e, e.SettlesAt())
	var f forecast
	pause := t.pause(e)
	switch {
	case e.MayRepost(t.contract(e)) && repost.possible() && t.contract(e).KeyHolds(e.FirstPost, repost.at, e.Timing.Settle):
		if pause == "" && e.Paused {
			pause = "its route, " + e.Route + ", is paused" // No other route may use its key.
		}
		f, next = repost, "If no message exists it is posted again with the same key, which cannot make a second text."
	case t.noAutoResend(e) == "" && resend.possible():
		f, next = resend, "If it proves absent before it expires, at "+utc(e.Expiry())+", it is resent automatically."
	default:
		return lastResort, "If it proves absent, it will not be sent again by itself" + inBrackets(cmp.Or(resend.obstacle(), t.noAutoResend(e))) + "."
	}
	switch {
	case pause != "":
		return "", next + " That waits while " + pause + "."
	case f.quiet:
		return " If we find in time that it did not, we will send it again after our quiet hours.", next + " That waits for quiet hours to end, at " + utc(f.at) + "."
	}
	return " If we find in time that it did not, we will send it again.", next
}

func (f forecast) obstacle() string {
	switch {
	case f.blocked != "":
		return f.blocked
	case f.optedOut:
		return "the number is opted out"
	case f.expires:
		return "it expires first"
	case f.unrouted:
		return "no route serves it"
	case f.keyLost:
		return "the opt-outs cannot be read"
	}
	return ""
}

// noAutoResend says why no rule may resend the notice, or nothing if one may.
func (t teller) noAutoResend(e *lifecycle.Entry) string {
	switch {
	case e.Timing.AutoResends == 0:
		return "automatic resends are off"
	case e.AutoResend >= e.Timing.AutoResends:
		return "its automatic resends are spent"
	case t.Chain.Suspended:
		return "automatic resends are suspended"
	}
	return ""
}
