package explain

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func (t teller) inDoubt(r readback.Record) (predicate, next string) {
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
			clause, _ := optedOut(e)
			because = ", because " + clause
		}
		return unknown + " We will not send it again" + because + "." + byMail,
			"It will not be tried again, but an earlier try may have gone out. " + looking + fallback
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
		return "It was tried with another gateway account, whose log cannot be read from here." + resolve, false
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
		f, next = repost, "If no message exists it is tried again with the same key."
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
	case e.Overtaken():
		return movedOn
	case t.Chain.Suspended:
		return "automatic resends are suspended"
	}
	return ""
}
