package flow

import (
	"math"
	"time"
)

const (
	// The limit is cut once this many recent messages, and this share of them, have overflowed.
	overflowsToCut     = 3
	overflowShareToCut = 0.05
	overflowHalfLife   = 3 * time.Second
	// carefulAfterOverflow is long, because to find the limit again costs texts.
	carefulAfterOverflow = 2 * time.Minute
)

// overflow weighs the messages that the gateway dropped from a full queue against those that it took.
type overflow struct {
	taken   float64
	dropped float64
	at      time.Time
	cutAt   time.Time
}

// Overflowed takes the messages that the gateway has dropped from a full queue, each once, by the time at which it was accepted.
// It must be called about once a second while posts go out, even with an empty list.
func (r *Route) Overflowed(now time.Time, acceptedAt []time.Time) {
	r.speed.overflowed(now, acceptedAt)
}

func (s *speedLimit) overflowed(now time.Time, acceptedAt []time.Time) {
	o := &s.overflow
	dropped := 0.0
	for _, at := range acceptedAt {
		// Messages accepted before the last cut of the limit must not cut it again.
		if at.After(o.cutAt) {
			dropped++
		}
	}
	if o.dropped += dropped; dropped == 0 || o.dropped < max(overflowsToCut, overflowShareToCut*o.taken) {
		fade := math.Exp2(-now.Sub(o.at).Seconds() / overflowHalfLife.Seconds())
		o.taken, o.dropped, o.at = fade*o.taken, fade*o.dropped, now
		return
	}

	// Aim below what the queue kept, so that it drains.
	speed := max(s.throughput(now), dropped)
	cut := max(min(0.8*(speed-dropped), 0.75*speed), speed/8, 1)
	if limit := s.limit(now); limit > 0 {
		cut = min(cut, limit)
	}
	s.learnt, s.setAt, s.searching = cut, now, false
	s.carefulUntil = now.Add(carefulAfterOverflow)
	s.forgetAt = s.carefulUntil.Add(forgetAfter)
	*o = overflow{at: now, cutAt: now}
}
