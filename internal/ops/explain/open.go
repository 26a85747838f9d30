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

func (t teller) pending(r ledger.Record) (predicate, next string) {
	const notYet = "has not gone out yet. "
	e, readyAt := r.Entry, r.Entry.ReadyAt
	if e.Reason == notice.WaitTwin {
		readyAt = time.Time{} // The end of the twin's doubt wakes it early.
	}
	f, expiry := t.forecast(e, readyAt), " It expires at "+utc(e.Expiry())+"."
	pause, spare := t.pause(e), t.spare(e)
	later := f.at.After(e.Now)
	quiet := f.quiet || e.Reason == notice.WaitQuietHours && later
	switch {
	case f.blocked != "":
		return "has not gone out, and will not, because we don't send texts to this number.",
			"It will close as blocked when its turn comes: " + f.blocked + "."
	case f.expires && !later:
		return "has not gone out, and will not, because it is now out of date.",
			"It expired at " + utc(e.Expiry()) + ", and will close as not sent. " + t.advise("resend it after that, if it is still worth telling")
	case f.expires:
		return "has not gone out, and will not, because it will be out of date before we may send it.",
			"It expires at " + utc(e.Expiry()) + ", and may not be posted until " + utc(f.at) + ". " + t.advise("resend it once it has closed, if it is still worth telling")
	case r.Reason == notice.WaitUnconfigured || f.unrouted:
		return notYet + "Something is missing from our own set-up, which we must put right first.",
			"The settings lack its brand, or a route for its country. " + t.advise("add what is missing to SENDONCE_CONFIG and restart the service") + expiry
	case pause != "":
		next = "It waits while " + pause + ". " + t.advise("resume sending when it is safe")
		if later {
			next += " Even then it waits until " + utc(f.at) + "."
		}
		return notYet + "We have paused our texts for now.", next + expiry
	case r.Reason == notice.WaitHeld && e.Fault == gateway.FaultSender && spare == "":
		return notYet + "There is a problem with our own texting account, which we must put right first.",
			"The gateway refuses our account or sender, and waiting will not mend that. " + t.advise("run `sendonce doctor` and mend what it names") + expiry
	case quiet:
		return notYet + "We don't text during quiet hours, so it is due to go on " + t.Clock().Say(f.at) + ".",
			"It waits for quiet hours to end, at " + utc(f.at) + "."
	case e.SendAfter.After(e.Now):
		return notYet + "It is scheduled for " + t.Clock().Say(f.at) + ".", "It waits for its send_after time, " + utc(f.at) + "."
	case r.Reason == notice.WaitTwin:
		return notYet + "We are first checking whether an identical one reached you.",
			"It waits while the same text to the same number is in doubt." + expiry
	case r.Reason == notice.WaitHeld && spare != "":
		return notYet + "There is a delay, and we are trying again.",
			"The route " + e.Route + " did not take it, and nothing was sent. If that goes on, it moves to the route " + spare + "." + expiry
	case r.Reason == notice.WaitHeld:
		return notYet + holds[e.Fault], "It waits until the gateway takes our messages again" + inBrackets(cmp.Or(r.Detail, t.hold(e))) + "." + expiry
	case r.Reason == notice.WaitRate:
		return notYet + "It is waiting its turn.", "It waits for its turn under SENDONCE_RATE." + expiry
	}
	return notYet + "It is waiting its turn.", "It is due, and waits for a worker." + expiry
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
		return "is being sent now. We have no confirmation yet.",
			"Attempts remain. If none brings a receipt, it becomes unconfirmed and the reconciler looks for one."
	}
	looking, mends := t.awaiting(e)
	if e.Reason != "" {
		return unknown + " We will not send it again" + stopsInDoubt[e.Reason] + ".",
			"It will not be posted again, but an earlier post may have gone out. " + looking
	}
	promise, next := t.secondChance(e)
	if t.spare(e) != "" {
		looking = "While it is in doubt it stays with the route " + e.Route + ", as another could text the customer twice. " + looking
	}
	if !mends {
		promise = ""
	}
	return unknown + promise, looking + " " + next
}

var stopsInDoubt = map[notice.Reason]string{
	notice.OptedOut: ", because you replied STOP to our texts",
	notice.Expired:  ", because it is now out of date",
	notice.Blocked:  ", because we don't send texts to this number",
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

// secondChance says what happens if no message exists: a post with the same key, an automatic resend, or nothing.
func (t teller) secondChance(e *lifecycle.Entry) (promise, next string) {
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
		return "", "If it proves absent, it will not be sent again by itself" + inBrackets(cmp.Or(resend.obstacle(), t.noAutoResend(e))) + "."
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
	if f.blocked == "" && f.expires {
		return "it expires first"
	}
	if f.blocked == "" && f.unrouted {
		return "no route serves it"
	}
	return f.blocked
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
