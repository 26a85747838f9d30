package alarm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// sending judges the notices that have not gone yet.
func (j *judge) sending() {
	held := Selection{State: notice.Pending, Reason: notice.WaitHeld}
	// No retry mends our own account or sender, and it may concern one country while the rest flows.
	if i := slices.IndexFunc(j.Held, func(h ledger.Held) bool { return h.Fault == gateway.FaultSender }); i >= 0 && j.Now.Sub(j.Held[i].Since) >= Grace {
		j.raise(SenderRefused, "sendonce doctor", fmt.Sprintf("The gateway refuses our account or sender: %s. %s held until that is mended.",
			j.Held[i].Cause, count(j.Held[i].Count, "notice")), held)
	}
	// A long wait alone is only a backlog. It is a fault when nothing moves either.
	idle := j.LastProgress == nil || j.Now.Sub(*j.LastProgress) >= StallLimit
	if waited := age(j.Now, j.OldestDue); waited >= StallLimit && idle {
		cause, next := j.whyStalled()
		j.raise(SendingStalled, next, fmt.Sprintf("Nothing is going out: %s due, the oldest for %s. %s",
			count(j.Due, "notice"), span(waited), cause), Selection{State: notice.Pending})
	}
	if cause := j.whyHeld(); cause != "" && !Has(j.alarms, SenderRefused) && !Has(j.alarms, SendingStalled) {
		j.raise(SendingHeld, "sendonce doctor", cause+" Notices wait safely, and are tried again.", held)
	}
	j.pauses()
}

func (j *judge) pauses() {
	if len(j.PausedQueues) == 0 {
		return
	}
	var sentences []string
	for _, queue := range j.PausedQueues {
		sentences = append(sentences, fmt.Sprintf("The queue %s was paused %s ago.", queue.Name, span(j.Now.Sub(queue.Since))))
	}
	if summary := strings.Join(sentences, " "); j.PausedAt != nil {
		j.raise(QueuePaused, "sendonce resume", summary, Selection{State: notice.Pending, Reason: notice.WaitPaused})
	} else {
		j.raise(QueuePaused, "sendonce status", summary)
	}
}

func (j *judge) whyStalled() (cause, next string) {
	if j.PausedAt != nil {
		return fmt.Sprintf("Sending was paused %s ago.", span(age(j.Now, j.PausedAt))), "sendonce resume"
	}
	if cause = j.whyHeld(); cause == "" {
		cause = "No replica works jobs, or the gateway holds every post back."
	}
	return cause, "sendonce doctor"
}

// whyHeld is empty if nothing holds sending back.
func (j *judge) whyHeld() string {
	switch {
	case len(j.Holds) > 0:
		return fmt.Sprintf("Sending is held: %s.", j.Holds[0].Cause)
	case len(j.Held) > 0:
		return fmt.Sprintf("The gateway holds %s back: %s.", count(j.Held[0].Count, "notice"), j.Held[0].Cause)
	}
	return ""
}
