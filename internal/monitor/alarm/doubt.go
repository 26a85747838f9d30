package alarm

import (
	"fmt"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// wait is what an unconfirmed notice waits for.
type wait struct {
	// mends is set if the reconciler will end the doubt with no help.
	mends bool
	cause string
}

// waits has no entry for a notice that has had no lookup. Nothing says that such a doubt will end, so it needs a person.
var waits = map[lifecycle.Awaiting]wait{
	lifecycle.AwaitSettleTime: {true, "the gateway's log shows no message, and the settle time has not passed"},
	lifecycle.AwaitRepost:     {true, "the gateway's log shows no message, and it will be tried again under the same key"},
	lifecycle.AwaitControl:    {true, "no later message shows that the gateway's log is up to date"},
	lifecycle.AwaitCanary:     {true, "the gateway's log does not list the canary yet"},
	lifecycle.AwaitLog:        {false, "the gateway's log cannot be read, lags or is redacted"},
	lifecycle.AwaitOperator:   {false, "the gateway's log holds a message that may be this one"},
	lifecycle.AwaitPurged:     {false, "messages are being deleted from the gateway's log"},
	lifecycle.AwaitAccount:    {false, "it was tried with another gateway account"},
}

func waitOf(doubts report.Doubts) wait {
	if known, ok := waits[doubts.Awaiting]; ok {
		return known
	}
	return wait{cause: "lookups can show neither that it was sent nor that it was not"}
}

// Doubts adds up unconfirmed notices.
type Doubts struct {
	// Long counts those first posted over five minutes ago.
	Long   int64
	Oldest *time.Time

	commonest, oldest report.Doubts
	awaiting          []string
}

// triedBefore selects these notices if first posted before t. It names no state, as a notice still counts during a new round of attempts.
func (d Doubts) triedBefore(t time.Time) Selection {
	return Selection{Narrow: readback.Narrow{Channel: notice.SMS, TriedBefore: t, Awaiting: d.awaiting}}
}

// SplitDoubts parts the unconfirmed notices that need a person from those that only wait, as for a control.
func SplitDoubts(status report.Status) (stuck, waiting Doubts) {
	for _, doubts := range status.Doubts {
		sum := &stuck
		if waitOf(doubts).mends {
			sum = &waiting
		}
		sum.awaiting = append(sum.awaiting, string(doubts.Awaiting))
		if sum.Long += doubts.Long; doubts.Long > sum.commonest.Long {
			sum.commonest = doubts
		}
		if sum.Oldest == nil || doubts.Oldest.Before(*sum.Oldest) {
			sum.Oldest, sum.oldest = &doubts.Oldest, doubts
		}
	}
	return stuck, waiting
}

func (j *judge) doubt() {
	if silence := j.Now.Sub(j.ReconciledAt); silence >= SilenceLimit {
		j.raise(ReconcilerSilent, "sendonce status", fmt.Sprintf("The reconciler has not finished a pass for %s. %s", span(silence), j.whySilent()))
	}
	if j.Home.Quiet() {
		return // Nothing is looked up meanwhile.
	}
	const list = "sendonce list --state unconfirmed"
	long := j.Now.Add(-5 * time.Minute)
	stuck, waiting := SplitDoubts(j.Status)
	if stuck.Long > 0 && stuck.Long >= int64(j.limits.PageCount) {
		j.raise(UnconfirmedBacklog, "sendonce doctor", fmt.Sprintf("%s unconfirmed for over five minutes. The commonest cause: %s.%s",
			count(stuck.Long, "notice"), waitOf(stuck.commonest).cause, j.routeNote()), stuck.triedBefore(long))
	}
	old := func(doubts Doubts, limit time.Duration) {
		j.raise(UnconfirmedOld, list, fmt.Sprintf("A notice has been unconfirmed for %s: %s.%s",
			span(age(j.Now, doubts.Oldest)), waitOf(doubts.oldest).cause, j.routeNote()), doubts.triedBefore(j.Now.Add(-limit)))
	}
	switch {
	case stuck.Oldest != nil && age(j.Now, stuck.Oldest) >= j.limits.PageAge:
		old(stuck, j.limits.PageAge)
	// A control may never come, and the notice must not be lost for that.
	case age(j.Now, waiting.Oldest) >= max(ControlLimit, j.limits.PageAge):
		old(waiting, max(ControlLimit, j.limits.PageAge))
	}
	if waiting.Long > 0 {
		j.raise(UnconfirmedWaiting, list, fmt.Sprintf("%s unconfirmed, the oldest for %s: %s. The reconciler goes on looking.%s",
			count(waiting.Long, "notice"), span(age(j.Now, waiting.Oldest)), waitOf(waiting.oldest).cause, j.routeNote()), waiting.triedBefore(long))
	}
}

func (j *judge) whySilent() string {
	for _, queue := range j.PausedQueues {
		if queue.Name == rivertable.ReconcileQueue {
			return "Its queue is paused in River UI."
		}
	}
	return "The service is not running or only takes notices, or its passes fail."
}

// routeNote says which routes have unconfirmed notices, and why those are held.
func (j *judge) routeNote() string {
	var routes []string
	note := shares(j, "route", j.Routes, func(route report.RouteStatus) (string, int64) {
		if route.Unconfirmed > 0 {
			routes = append(routes, route.Name)
		}
		return route.Name, route.Unconfirmed
	})
	return strings.Join(append([]string{note}, j.holdsOn(routes, nil)...), " ")
}
