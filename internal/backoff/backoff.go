// Package backoff computes waits that double. It keeps no state and reads no clock.
package backoff

import (
	"math"
	"time"
)

// NoLimit is the limit of a wait that something else bounds.
const NoLimit = time.Duration(math.MaxInt64)

// Doubled returns first, doubled that many times, and at most limit. It never overflows.
func Doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	if times = max(times, 0); first > limit>>times {
		return limit
	}
	return first << times
}

// Next returns the wait that follows last: twice as long, and from first to limit. With no last wait, that is first.
func Next(last, first, limit time.Duration) time.Duration {
	return min(max(Doubled(last, 1, limit), first), limit)
}
