package lifecycle

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Each poll of a message waits four times as long as the last. At the default interval, the waits for
// a status run from a minute to 17 hours. A price can take a day, so it gets one more, of three days.
const (
	maxStatusPolls = 6
	maxPricePolls  = 7
)

// FirstPoll is how long after a receipt the gateway is first asked for what that receipt lacked.
func (t Timing) FirstPoll() time.Duration { return t.pollWait(1) }

func (t Timing) pollWait(nth int) time.Duration {
	wait := t.ReconcileEvery
	for range min(nth, maxPricePolls) {
		wait = 4 * min(wait, 365*24*time.Hour) // The bound keeps an absurd interval from overflowing.
	}
	return wait
}

// awaitsOnlyPrice reports whether the notice has its last status, and is due for its price.
// Backoffs is then the number of the coming poll. An undelivered notice that is due with none awaits ReviewFailure.
func (e *Entry) awaitsOnlyPrice() bool {
	return (e.State == notice.Delivered || e.State == notice.Undelivered) && e.Backoffs > 0 && !e.DueAt.IsZero()
}

// nextPoll numbers the coming poll, from one.
func (e *Entry) nextPoll() int {
	if e.State == notice.Accepted {
		return e.Backoffs + 1
	}
	return e.Backoffs
}

func (e *Entry) pollDelay() time.Duration { return e.Timing.pollWait(e.nextPoll()) }

// awaitPrice keeps a text that has its last status due until it has a price too. No callback brings one.
func (e *Entry) awaitPrice(statusFrom Source) {
	if e.DueAt = (time.Time{}); e.ByEmail || e.Cost.Price != "" {
		return
	}
	if e.Backoffs = 1; statusFrom == FromPoll {
		e.Backoffs++ // That poll would have shown a price.
	}
	e.DueAt = e.Clock().Add(e.pollDelay())
}

// ForgoPrice ends the polls of a notice that is due for nothing but its price.
func (e *Entry) ForgoPrice() {
	if e.awaitsOnlyPrice() {
		e.DueAt, e.Unsaved.Any = time.Time{}, true
	}
}

// Polled counts a poll that left the status or the price unknown, and schedules the next, if any is left.
func (e *Entry) Polled() {
	if e.State != notice.Accepted && !e.awaitsOnlyPrice() {
		return
	}
	e.Backoffs++
	e.DueAt, e.Unsaved.Any = time.Time{}, true
	if next := e.nextPoll(); next <= maxStatusPolls || next <= maxPricePolls && e.Cost.Price == "" {
		e.DueAt = e.Clock().Add(e.pollDelay())
	}
}

// AdoptPolled takes what the gateway's log now says of the notice's own message. A page of the log also shows
// messages that are not due yet. That counts as their poll once half the wait is over, so that it is not read again at once.
func (e *Entry) AdoptPolled(receipt gateway.Receipt) {
	was := e.State
	// A receipt that does not fit tells nothing, and still uses up a poll.
	_ = e.Adopt(Evidence{Receipt: receipt, Source: FromPoll})
	if e.State == was && !e.DueAt.IsZero() && e.DueAt.Sub(e.Clock()) <= e.pollDelay()/2 {
		e.Polled()
	}
}
