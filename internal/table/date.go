package table

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// DateOrder says whether 01/03/2026 starts with its day or its month. It may be empty.
type DateOrder string

const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Date is a day as people type it, perhaps with a time.
type Date struct {
	// Time is in UTC unless Zoned is set.
	time.Time
	// Timed is set if it has a time of day, and Zoned if that has an offset.
	Timed, Zoned bool
}

// At returns the moment that the date names on the clocks of that zone. A date that has its own offset ignores the zone.
func (d Date) At(zone *time.Location) time.Time {
	if d.Zoned {
		return d.Time
	}
	return time.Date(d.Year(), d.Month(), d.Day(), d.Hour(), d.Minute(), d.Second(), d.Nanosecond(), zone)
}

// Each error completes a sentence about the cell.
var (
	errNoDate       = errors.New("is not a date, such as 2026-03-01 or 2026-03-01 14:30")
	errAmbiguousDay = errors.New("could start with its day or its month; say which with --date-order dmy or --date-order mdy")
	errShortYear    = errors.New("could start or end with its year; write the year in full, or say that it comes last with --date-order dmy or --date-order mdy")
	errOtherOrder   = errors.New("is not a date in the order that --date-order gives")
)

var (
	timeOfDay = regexp.MustCompile(`^(.+?)(?:[ T,]+| AT )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
	// A weekday and the th of 4th add nothing.
	dayExtras  = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b`)
	numericDay = regexp.MustCompile(`^\d\d? \d\d? \d\d(?:\d\d)?$`)
	// yearMayLead is a date such as 26-03-01, which may be 2026-03-01 cut short.
	yearMayLead = regexp.MustCompile(`^[12]\d-(?:0[1-9]|1[0-2])-[0-3]\d$`)

	plainDays = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 Jan 06", "2 January 2006", "2 January 06", "Jan 2 2006", "Jan 2 06", "January 2 2006", "2006 Jan 2", "2Jan2006",
	}
	orderedDays = map[DateOrder][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}
)

// ReadDate refuses what could be two days, unless the order settles it.
func ReadDate(typed string, order DateOrder) (Date, error) {
	typed = strings.Join(strings.Fields(strings.ToUpper(typed)), " ")
	parts := timeOfDay.FindStringSubmatch(typed)
	if parts == nil {
		day, err := readDay(typed, order)
		return Date{Time: day}, err
	}
	day, err := readDay(parts[1], order)
	if err != nil {
		return Date{}, err
	}
	clock, half, offset := parts[2], parts[3], parts[4]
	layout := "15:04"
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout += "PM"
	}
	zone := "+0000"
	if strings.ContainsAny(offset, "+-") {
		zone = (strings.ReplaceAll(offset, ":", "") + "00")[:len(zone)]
	}
	moment, ok := parseAny(day.Format("20060102 ")+clock+half+zone, "20060102 "+layout+"-0700")
	if !ok {
		return Date{}, errNoDate
	}
	if offset == "" {
		moment = moment.UTC()
	}
	return Date{moment, true, offset != ""}, nil
}

func readDay(typed string, order DateOrder) (time.Time, error) {
	words := strings.FieldsFunc(dayExtras.ReplaceAllString(typed, "$1"), func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	text := strings.Replace(strings.Join(words, " "), "SEPT ", "SEP ", 1)
	if !numericDay.MatchString(text) {
		if day, ok := parseAny(text, plainDays...); ok {
			return day, nil
		}
		return time.Time{}, errNoDate
	}
	byDay, dayFits := parseAny(text, orderedDays[DayFirst]...)
	byMonth, monthFits := parseAny(text, orderedDays[MonthFirst]...)
	switch {
	case !dayFits && !monthFits:
		return time.Time{}, errNoDate
	case order == DayFirst && !dayFits, order == MonthFirst && !monthFits:
		return time.Time{}, errOtherOrder
	case order == "" && yearMayLead.MatchString(typed):
		return time.Time{}, errShortYear
	case order == MonthFirst, !dayFits:
		return byMonth, nil
	// Where people write points, the day comes first.
	case order == DayFirst, !monthFits, byDay.Equal(byMonth), strings.Contains(typed, "."):
		return byDay, nil
	}
	return time.Time{}, errAmbiguousDay
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
