// Package flow decides when a request to the gateway may start. Its types are state machines: they
// do no I/O, start no goroutine and read no clock. The caller brings the time, and holds the lock.
//
// docs/internals/sending-pace.md describes what they do, and why.
package flow

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
)

// maxRetryAfter keeps one wild header from stopping every request.
const maxRetryAfter = time.Minute

// Route paces one process's posts to one gateway account.
type Route struct {
	breaker   breaker
	surge     surge
	speed     speedLimit
	countries countryHolds
}

// NewRoute allows at most concurrency posts in flight, and rate posts a second. A rate of zero is no limit.
func NewRoute(concurrency int, rate float64) *Route {
	return &Route{
		breaker:   newBreaker(concurrency, failuresToOpen),
		surge:     newSurge(concurrency),
		speed:     speedLimit{configured: rate},
		countries: countryHolds{},
	}
}

// Post is a post that has been allowed to start.
type Post struct {
	// order is its place among the route's posts.
	order int64
	began time.Time
	// fresh is false for a notice in doubt that is posted again with its key.
	fresh bool
	probe bool
	ended bool
	// limit is the learnt speed limit at which it began.
	limit float64
}

// Result is how a post ended. The zero value is for one that was not made after all.
type Result struct {
	NoticeID string
	To       string
	// Receipt is set if the notice has a message.
	Receipt bool
	// InDoubt is set if the notice may yet get a receipt.
	InDoubt bool
	Failure *gateway.Error
}

// Start returns a post, if one may start now. If not, it returns when to ask again,
// or the zero time if only another call can change the answer.
func (r *Route) Start(now time.Time, fresh bool) (*Post, time.Time) {
	if !r.breaker.allows(fresh) {
		return nil, time.Time{}
	}
	if due := later(r.surge.due(now), r.speed.due(now)); due.After(now) {
		return nil, due
	}
	r.surge.take()
	r.speed.take(now)
	post := r.breaker.start(now, fresh)
	post.limit = r.speed.limit(now)
	return post, time.Time{}
}

// Down reports whether no new notice may be posted for now because posts fail, and not merely because the route is busy.
// It is also true if a late receipt has closed the breaker, but no slot is free and failed posts keep at least half of them.
func (r *Route) Down() bool {
	b := &r.breaker
	return !b.allows(true) && (b.open || b.keptSlots >= b.threshold() && 2*b.keptSlots >= b.slots)
}

// End must be called once for each post.
func (r *Route) End(now time.Time, post *Post, result Result) {
	switch failure := result.Failure; {
	case result.Receipt:
		r.surge.answered(now)
		r.speed.accepted(now, post)
		r.breaker.succeeded(now, post, result.NoticeID)
	case failure == nil || failure.Class == gateway.Rejected || failure.OneMessage:
		r.surge.answered(now)
		r.breaker.forget(now, post)
	case failure.Class == gateway.Held && failure.Fault == gateway.FaultRate:
		r.speed.refused(now, post, failure)
		r.breaker.forget(now, post)
	default:
		r.breaker.failed(now, post, result)
	}
}

// Found takes a receipt that came after its post had ended, by a lookup or a callback.
func (r *Route) Found(now time.Time, noticeID string) {
	if post := r.breaker.found(now, noticeID); post != nil {
		r.speed.accepted(now, post)
	}
}

// Awaited lists the notices whose late receipt would give a slot back.
func (r *Route) Awaited(now time.Time) []string { return r.breaker.awaited(now) }

// StartRead reports whether the open breaker wants a harmless read now. If so, EndRead must follow.
func (r *Route) StartRead(now time.Time) bool { return r.breaker.startRead(now) }

// EndRead takes that read's failure, or nil.
func (r *Route) EndRead(now time.Time, failure *gateway.Error) {
	r.breaker.endRead(now, failure)
	r.breaker.judge(now)
}

// Trip takes a failure that concerns every post, such as a failed sign-in. The route is down until a read succeeds.
func (r *Route) Trip(now time.Time, failure *gateway.Error) { r.breaker.trip(now, failure.Detail) }

// State is what an operator is told of a route.
type State struct {
	// Open is set once the breaker has been open for longer than a slow reply explains.
	Open bool
	// Hold says why notices are held back. It is empty if none is.
	Hold string
	// Slots is how many posts may be in flight.
	Slots int
	// Limit is the speed limit that was learnt from the gateway, in posts a second, or zero.
	Limit float64
}

// State returns how the route stands.
func (r *Route) State(now time.Time) State {
	state := State{Open: r.breaker.confirmed, Hold: r.breaker.hold(now), Slots: r.breaker.slots, Limit: r.speed.limit(now)}
	if state.Hold == "" {
		state.Hold = r.speed.hold(now)
	}
	if state.Hold == "" {
		state.Hold = r.countries.hold(now)
	}
	return state
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
