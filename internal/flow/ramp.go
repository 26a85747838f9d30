package flow

import (
	"math"
	"time"

	"github.com/sendonce/sendonce/internal/backoff"
)

const (
	// After an outage a process has one in this many of its slots.
	rampDivisor  = 8
	rampDoubling = 3 * time.Second
	// An outage is a flap if the gateway had been well for less than this since the last.
	flapWithin  = 30 * time.Second
	minFlapWait = 5 * time.Second
)

// ramp gives slots back gradually after an outage, so that the next one costs little if it comes soon.
type ramp struct {
	most  int
	slots int
	// recoveredAt is when the last outage ended, and growFrom is when the slots begin to double.
	recoveredAt time.Time
	growFrom    time.Time
}

func newRamp(concurrency int) ramp { return ramp{most: concurrency, slots: concurrency} }

// fewest leaves room for a whole run of failures, so that stray faults do not fill every slot.
func (r *ramp) fewest() int { return min(max(r.most/rampDivisor, failuresToOpen), r.most) }

// restart takes an outage that has just ended. A gateway that flaps must first stay well for twice as long as it last did.
func (r *ramp) restart(began, now time.Time) {
	if began.Before(r.recoveredAt) {
		return // These are the last losses of the outage that is already known.
	}
	r.slots, r.growFrom = r.fewest(), now
	if wasWell := began.Sub(r.recoveredAt); wasWell < flapWithin {
		r.growFrom = now.Add(backoff.Next(wasWell, minFlapWait, flapWithin))
	}
	r.recoveredAt = now
}

// grow adds the slots that were due by wellAt, a time at which the gateway was well.
// It does not use the present time, because that also passes while the gateway hangs.
func (r *ramp) grow(wellAt time.Time) {
	if r.slots < r.most {
		doublings := wellAt.Sub(r.growFrom).Seconds() / rampDoubling.Seconds()
		r.slots = max(r.slots, int(min(float64(r.fewest())*math.Exp2(doublings), float64(r.most))))
	}
}
