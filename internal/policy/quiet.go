package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// QuietHours is a daily span of the recipient's wall clock, which includes its
// start and not its end. The zero value is off.
type QuietHours struct {
	start, end time.Duration // Since midnight.
}

var quietPattern = regexp.MustCompile(`^(\d\d?):([0-5]\d)[\p{Pd}−](\d\d?):([0-5]\d)$`)

// ParseQuietHours reads a span such as "21:00-08:00". Empty and "off" are off.
// The error reads on from the name of the setting.
func ParseQuietHours(typed string) (QuietHours, error) {
	typed = strings.Join(strings.Fields(typed), "")
	if typed == "" || strings.EqualFold(typed, "off") {
		return QuietHours{}, nil
	}
	if match := quietPattern.FindStringSubmatch(typed); match != nil {
		start, end := sinceMidnight(match[1], match[2]), sinceMidnight(match[3], match[4])
		switch {
		case start > day || end > day:
		case start%day == end%day:
			return QuietHours{}, errors.New("must start and end at different times, such as 21:00-08:00, or be off")
		default:
			return QuietHours{start: start % day, end: end % day}, nil
		}
	}
	return QuietHours{}, errors.New("must be two times on the 24-hour clock, such as 21:00-08:00, or off")
}

func sinceMidnight(hours, minutes string) time.Duration {
	h, _ := strconv.Atoi(hours) // The pattern admits only digits.
	m, _ := strconv.Atoi(minutes)
	return time.Duration(h*60+m) * time.Minute
}

// String is the span as ParseQuietHours reads it.
func (q QuietHours) String() string {
	if q.off() {
		return "off"
	}
	start, end := int(q.start.Minutes()), int(q.end.Minutes())
	return fmt.Sprintf("%02d:%02d-%02d:%02d", start/60, start%60, end/60, end%60)
}

// QuietUntil reports whether now is quiet in the named zone and, if so, the first
// instant that is not. With an empty or unknown name, Zones chooses.
func (r Rules) QuietUntil(now time.Time, zoneName string) (time.Time, bool) {
	if r.Quiet.off() {
		return time.Time{}, false
	}
	if until := r.night(zoneName).end(now); until.After(now) {
		return until, true
	}
	return time.Time{}, false
}

// MinValidity is the shortest life that a post gets in the gateway's queue. A shorter one would often be dropped there.
const MinValidity = time.Minute

// HoldUntil is QuietUntil for a post. It also holds one back that would have less than MinValidity before quiet hours begin.
func (r Rules) HoldUntil(now time.Time, zoneName string) (time.Time, bool) {
	if until, quiet := r.QuietUntil(now, zoneName); quiet {
		return until, true
	}
	return r.QuietUntil(now.Add(MinValidity), zoneName)
}

// NextQuiet returns the first instant after now at which quiet hours begin, or
// false when they are off. If now is quiet, that is the start of the next span.
func (r Rules) NextQuiet(now time.Time, zoneName string) (time.Time, bool) {
	if r.Quiet.off() {
		return time.Time{}, false
	}
	night := r.night(zoneName)
	return night.start(night.end(now)), true
}

func (r Rules) night(zoneName string) night {
	zones, _ := r.Zones(zoneName)
	return night{r.Quiet, zones}
}

func (q QuietHours) off() bool { return q.start == q.end }

func (q QuietHours) covers(t time.Time) bool {
	return forward(q.start, wallClock(t)) < forward(q.start, q.end)
}

// first returns the earliest instant from t on that is quiet, or that is not. It
// steps from one change of offset to the next and never builds a local date,
// because on those days a local time can be missing or come twice.
func (q QuietHours) first(quiet bool, t time.Time) time.Time {
	edge := q.end
	if quiet {
		edge = q.start
	}
	for q.covers(t) != quiet {
		next := t.Add(forward(wallClock(t), edge))
		// The bound is zero in a zone that changes no more, and can lie behind t on a leap year's last day.
		if _, change := t.ZoneBounds(); change.After(t) && change.Before(next) {
			next = change
		}
		t = next
	}
	return t
}

func wallClock(t time.Time) time.Duration {
	h, m, s := t.Clock()
	return time.Duration(h*3600+m*60+s)*time.Second + time.Duration(t.Nanosecond())
}

// forward is how far a clock's hands move from one time of day to reach another.
func forward(from, to time.Duration) time.Duration { return (to - from + day) % day }
