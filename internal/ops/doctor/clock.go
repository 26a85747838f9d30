package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// Lookups and audits allow for a clock that is a minute off, so a larger skew breaks them.
	skewFails = time.Minute
	skewWarns = 5 * time.Second
)

type clock struct {
	name  string
	ahead time.Duration
}

// readClock records how far another clock is ahead of ours. That clock showed read, rounded down to resolution, at some moment since asked.
// A slow answer is not skew, so only what lies outside the exchange counts.
func (e *exam) readClock(name string, asked, read time.Time, resolution time.Duration) {
	e.ahead = append(e.ahead, clock{name, max(time.Until(read), 0) + min(read.Add(resolution).Sub(asked), 0)})
}

func (e *exam) checkClocks(context.Context) Check {
	if len(e.ahead) == 0 {
		return skipped("needs the database or the gateway")
	}
	offsets, parts := []time.Duration{0}, []string{}
	for _, c := range e.ahead {
		offsets = append(offsets, c.ahead)
		parts = append(parts, fmt.Sprintf("%s %+.1fs", c.name, c.ahead.Seconds()))
	}
	detail := "against this host's: " + strings.Join(parts, ", ")
	const mend = "run NTP on this host and on Postgres's"
	switch spread := slices.Max(offsets) - slices.Min(offsets); {
	case spread >= skewFails:
		return fail(detail, mend)
	case spread >= skewWarns:
		return warn(detail, mend)
	}
	return ok(detail)
}
