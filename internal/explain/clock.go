package explain

import (
	"slices"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
)

// Clock is the customer's, as well as it is known.
type Clock struct {
	Zone *time.Location
	// Source says how the zone is known, such as "from the number".
	Source string
}

// Clock takes the notice's own zone, else the number's if all its zones keep one time, else the shop's or UTC.
func (s Story) Clock() Clock {
	last := s.Last()
	zones, source := s.policy.Zones(last.TimeZone)
	switch ofNumber := policy.ZonesOf(last.To); {
	case source == policy.FromNotice:
		return Clock{zones[0], "from the notice"}
	case len(ofNumber) == 1:
		return Clock{ofNumber[0], "from the number"}
	case keepOneTime(ofNumber, last.Entry.Now):
		return Clock{ofNumber[len(ofNumber)-1], "from the number, whose other zones keep the same time"}
	case s.policy.Auto && len(ofNumber) > 1:
		return Clock{time.UTC, "as the number can be in several zones"}
	case s.policy.Auto:
		return Clock{time.UTC, "as the customer’s is not known"}
	}
	return Clock{zones[0], "the shop’s, as the customer’s is not known"}
}

// keepOneTime reports whether the zones' clocks agree in summer and in winter, as do the three of a British mobile number.
func keepOneTime(zones []*time.Location, now time.Time) bool {
	for _, t := range []time.Time{now, now.AddDate(0, 6, 0)} {
		if slices.ContainsFunc(zones, func(zone *time.Location) bool { return offset(t, zone) != offset(t, zones[0]) }) {
			return false
		}
	}
	return len(zones) > 0
}

func offset(t time.Time, zone *time.Location) int {
	_, seconds := t.In(zone).Zone()
	return seconds
}

// night says whose quiet hours hold a text, unless the notice names the zone itself.
func (s Story) night(e *lifecycle.Entry) string {
	switch zones, source := s.policy.For(e.To).Zones(e.TimeZone); {
	case source == policy.FromNotice:
		return ""
	case !keepOneTime(zones, e.Now):
		return " Its number can be in " + strconv.Itoa(len(zones)) + " time zones, so it waits until it is day in all of them, or in as many as ever share a daytime."
	case source == policy.FromNumber:
		return " They go by " + zones[len(zones)-1].String() + ", the zone of its number."
	case s.policy.Auto:
		return " They go by UTC, as its number has no time zone."
	default:
		return " They go by " + zones[0].String() + ", the shop's zone."
	}
}

// Say names the zone, because the customer may be somewhere else.
func (c Clock) Say(t time.Time) string { return t.In(c.Zone).Format("2 January at 15:04 MST") }

func utc(t time.Time) string { return t.UTC().Format(time.DateOnly + " 15:04 MST") }
