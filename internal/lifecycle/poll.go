package lifecycle

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/notice"
)

// Each poll of a message waits four times as long as the last. At the default interval, the waits for
// a status run from a minute to 17 hours. A price can take a day, so it gets one more, of three days.
const (
	maxStatusPolls = 6
	maxPricePolls  = 7
)

// maxPollWait keeps an absurd interval from overflowing a time.
const maxPollWait = 4 * 365 * 24 * time.Hour

// FirstPoll is how long after a receipt the gateway is first asked for what that receipt lacked.
func (t Timing) FirstPoll() time.Duration { return t.pollWait(1) }

func (t Timing) pollWait(nth int) time.Duration {
	return backoff.Doubled(t.ReconcileEvery, 2*min(nth, maxPricePolls), maxPollWait)
}

func (e *Entry) pollDelay() time.Duration { return e.Timing.pollWait(e.FollowUp.Done + 1) }

// awaitPolls keeps a text due until it has its last status and its price. No callback brings a price.
func (e *Entry) awaitPolls(statusFrom Source) {
	switch {
	case !e.Traits().HasReports || e.State != notice.Accepted && e.Cost.Price != "":
		e.endFollowUp()
	case statusFrom == FromPoll:
		e.followUp(Poll, 1, e.Timing.pollWait(2)) // That poll would have shown a price.
	case e.FollowUp != FollowUp{Task: Poll}:
		e.followUp(Poll, 0, e.Timing.FirstPoll())
	}
}

// ForgoPrice ends the polls of a notice that is due for nothing but its price.
func (e *Entry) ForgoPrice() {
	if e.FollowUp.Task == Poll && e.State != notice.Accepted {
		e.endFollowUp()
	}
}

// Polled counts a poll that left the status or the price unknown, and schedules the next, if any is left.
func (e *Entry) Polled() {
	if e.FollowUp.Task != Poll {
		return
	}
	if done := e.FollowUp.Done + 1; done < maxStatusPolls || done < maxPricePolls && e.Cost.Price == "" {
		e.followUp(Poll, done, e.Timing.pollWait(done+1))
	} else {
		e.endFollowUp()
	}
}

// AdoptPolled takes what the gateway's log now says of the notice's own message. A page of the log also shows
// messages that are not due yet. That counts as their poll once half the wait is over, so that it is not read again at once.
func (e *Entry) AdoptPolled(receipt gateway.Receipt) {
	was := e.State
	// A receipt that does not fit tells nothing, and still uses up a poll.
	_ = e.Adopt(Evidence{Receipt: receipt, Source: FromPoll})
	if e.State == was && e.DueAt.Sub(e.Clock()) <= e.pollDelay()/2 {
		e.Polled()
	}
}
