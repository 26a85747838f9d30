package flow

import (
	"math"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
)

// refusalsToOpen is how many destinations in a row must be refused before the fault is taken to be our sender's.
const refusalsToOpen = 3

// Refusals is the breaker for one sender whose route is up and refuses its messages one by one, as at a daily cap.
// Only a real message can probe it, and the route's own slots are its only limit.
type Refusals struct {
	breaker breaker
	cause   *gateway.Error
	// Messages that were tried before probe on this separate schedule, so that a few which will never go cannot use up every probe.
	retryAt    time.Time
	retryDelay time.Duration
}

// NewRefusals returns a closed breaker.
func NewRefusals() *Refusals { return &Refusals{breaker: newBreaker(math.MaxInt32, refusalsToOpen)} }

// Start returns a post, which may be a probe, or else the refusal for which the message must wait.
func (r *Refusals) Start(now time.Time, triedBefore bool) (*Post, *gateway.Error) {
	b := &r.breaker
	if b.startRead(now) {
		b.endRead(now, nil)
	}
	switch {
	case !b.open:
		r.retryDelay = 0
	case triedBefore && !now.Before(r.retryAt):
		r.retryDelay = backoff.Next(r.retryDelay, firstProbeDelay, maxProbeDelay)
		r.retryAt = now.Add(r.retryDelay)
	case triedBefore || !b.allows(true):
		return nil, r.cause
	}
	return b.start(now, !triedBefore), nil
}

// End takes how a post ended. Only the first call for each post counts.
func (r *Refusals) End(now time.Time, post *Post, result Result) {
	if post.ended {
		return
	}
	post.ended = true
	switch failure := result.Failure; {
	case result.Receipt:
		r.breaker.succeeded(now, post, result.NoticeID)
	// A hold with a code is a refusal by the server. It counts only on a first try, as a repeated refusal says nothing new about other messages.
	case failure != nil && failure.Class == gateway.Held && failure.Code != "" && post.fresh:
		r.cause = failure
		r.breaker.failed(now, post, result)
	default:
		r.breaker.forget(now, post)
	}
}
