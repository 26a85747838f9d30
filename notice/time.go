package notice

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Quiet hours must work on a host with no zone files.
)

// Time is an RFC 3339 timestamp, kept as text so that it reads back exactly as
// it was written. Its offset may also be written +0100, +01 or UTC, and its
// seconds left out, as many languages print them. The empty Time means "not given".
type Time string

// At returns t, with its offset, as a Time.
func At(t time.Time) Time { return Time(t.Format(time.RFC3339Nano)) }

const timeProblem = "must be an RFC 3339 time with its offset, such as 2026-03-01T14:30:00+05:30"

// The pattern admits only what Go and Postgres read alike, so that a strange
// time is refused here and cannot fail the caller's transaction.
var timePattern = regexp.MustCompile(
	`^([1-9]\d{3}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)? ?(?:Z|UTC|([+-](?:0\d|1[0-5]))(?::?([0-5]\d))?)$`)

// Instant returns the moment that t names, and whether t can be read. The empty Time is the zero time.
func (t Time) Instant() (time.Time, bool) {
	if t == "" {
		return time.Time{}, true
	}
	parts := timePattern.FindStringSubmatch(strings.ToUpper(string(t)))
	if parts == nil {
		return time.Time{}, false
	}
	date, clock, seconds := parts[1], parts[2], cmp.Or(parts[3], ":00")
	offset := cmp.Or(parts[4], "+00") + ":" + cmp.Or(parts[5], "00")
	parsed, err := time.Parse(time.RFC3339, date+"T"+clock+seconds+offset)
	// Postgres rounds to microseconds, which can begin a year.
	return parsed, err == nil && parsed.Round(time.Microsecond).UTC().Year() <= 9999
}

// Loading a zone parses a file, which is too slow to do for every notice.
var zones sync.Map

var zonePattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+){0,2}$`)

// Zone returns the IANA time zone of that name. The error is a *FieldError.
func Zone(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone, nil
	}
	if zonePattern.MatchString(name) && name != "Local" {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, &FieldError{"time_zone", "is not an IANA time zone; write it like America/New_York"}
}
