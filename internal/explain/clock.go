package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
)

// Clock tells times in the customer's time zone, as far as that is known.
type Clock struct {
	Zone *time.Location
	// Source says how the zone is known, such as "from the number".
	Source string

	now time.Time
}

// Clock takes the notice's own zone, else the likeliest of the number's, else the shop's or UTC.
func (s Story) Clock() Clock {
	last := s.Last()
	now := last.Entry.Now
	zones, source := s.policy.Zones(last.TimeZone)
	switch ofNumber := policy.ZonesOf(last.To); {
	case source == policy.FromNotice:
		return Clock{zones[0], "from the notice", now}
	case keepOneTime(ofNumber, now):
		return Clock{likeliest(ofNumber, zones[0].String()), "from the number", now}
	case len(ofNumber) > 1:
		return Clock{likeliest(ofNumber, zones[0].String()), "one of the number’s " + strconv.Itoa(len(ofNumber)) + " zones", now}
	case s.policy.Auto:
		return Clock{time.UTC, "as the customer’s is not known", now}
	}
	return Clock{zones[0], "the shop’s, as the customer’s is not known", now}
}

// mainZones are where most people live, in the countries whose numbers span zones. A number's own list goes by the alphabet.
var mainZones = []string{
	"America/New_York", "America/Toronto", "America/Chicago", "America/Los_Angeles", "America/Denver", "America/Mexico_City", "America/Sao_Paulo",
	"America/Santiago", "America/Guayaquil", "Europe/London", "Europe/Rome", "Europe/Madrid", "Europe/Lisbon", "Europe/Helsinki", "Europe/Oslo",
	"Europe/Moscow", "Australia/Sydney", "Pacific/Auckland", "Asia/Jakarta", "Asia/Shanghai", "Asia/Almaty", "Asia/Ulaanbaatar", "Africa/Casablanca", "Africa/Kinshasa",
}

// likeliest prefers the shop's own zone, as most of its customers are near.
func likeliest(zones []*time.Location, shop string) *time.Location {
	for _, name := range slices.Concat([]string{shop}, mainZones) {
		if i := slices.IndexFunc(zones, func(zone *time.Location) bool { return zone.String() == name }); i >= 0 {
			return zones[i]
		}
	}
	return zones[0]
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
		return " They go by " + likeliest(zones, "").String() + ", the zone of its number."
	case s.policy.Auto:
		return " They go by UTC, as its number has no time zone."
	default:
		return " They go by " + zones[0].String() + ", the shop's zone."
	}
}

// Say words a time for the customer. It names the zone, because they may be somewhere else, and the year unless it is this one.
func (c Clock) Say(t time.Time) string {
	if t.In(c.Zone).Year() != c.now.In(c.Zone).Year() {
		return c.Format(t, "2 January 2006 at 15:04")
	}
	return c.Format(t, "2 January at 15:04")
}

// Format adds the zone's name to the layout. Where a zone has only digits for one, such as -03, it writes UTC-3.
func (c Clock) Format(t time.Time, layout string) string {
	t = t.In(c.Zone)
	name, seconds := t.Zone()
	if strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		minutes := max(seconds, -seconds) / 60
		name = strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("UTC%c%d:%02d", name[0], minutes/60, minutes%60), ":00"), "+0")
	}
	return t.Format(layout) + " " + name
}

func utc(t time.Time) string { return t.UTC().Format(time.DateOnly + " 15:04 MST") }
