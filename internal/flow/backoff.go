package flow

import (
	"errors"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
)

const (
	firstReadPause = 100 * time.Millisecond
	maxReadPause   = 5 * time.Second
)

// ReadBackoff pauses the reconciler's reads of the gateway while it throttles or fails.
type ReadBackoff struct {
	// Run is how many failures in a row cause a pause.
	Run int

	failures int
	pause    time.Duration
	resumeAt time.Time
}

// ResumeAt is when the next read may start.
func (b *ReadBackoff) ResumeAt() time.Time { return b.resumeAt }

// End takes how a read ended. It reports whether err is a new failure, and not one that came while reads were paused.
func (b *ReadBackoff) End(now time.Time, err error) bool {
	if err == nil {
		b.failures, b.pause = 0, 0
		return false
	}
	b.failures++
	// Reads that were already under way must not each double the pause.
	news := !now.Before(b.resumeAt)
	// A hold concerns every read. Another failure may concern one notice, unless it comes in a run.
	failure, classified := errors.AsType[*gateway.Error](err)
	held := classified && failure.Class == gateway.Held
	if news && (held || b.failures >= b.Run) {
		b.pause = backoff.Next(b.pause, firstReadPause, maxReadPause)
		b.resumeAt = now.Add(b.pause)
	}
	if held {
		b.resumeAt = later(b.resumeAt, now.Add(min(failure.RetryAfter, maxRetryAfter)))
	}
	return news
}
