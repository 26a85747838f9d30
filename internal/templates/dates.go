package templates

import (
	"regexp"
	"time"

	"github.com/sendonce/sendonce/notice"
)

const errNoDate misuse = "has a number that is no date; write it like 2026-03-01"

var (
	wholeNumber = regexp.MustCompile(`^[+-]?\d+$`)
	// These run from 2001 to 2286.
	unixSeconds = regexp.MustCompile(`^[1-9]\d{9}$`)
	compactDate = regexp.MustCompile(`^(19|20)\d{6}$`)
)

// readingDates stands before the library's filter, which takes any whole number for Unix seconds.
// It would tell a customer that a parcel due on 20260301 comes in August 1970.
func readingDates(format func(any, []any) (any, error)) func(any, []any) (any, error) {
	return func(in any, args []any) (any, error) {
		text, _ := spell(in)
		if at, ok := notice.Time(text).Instant(); ok && text != "" {
			return format(at.Format(time.RFC3339Nano), args)
		}
		if !wholeNumber.MatchString(text) || unixSeconds.MatchString(text) {
			return format(in, args)
		}
		if day, err := time.Parse("20060102", text); err == nil && compactDate.MatchString(text) {
			return format(day.Format(time.DateOnly), args)
		}
		return nil, errNoDate
	}
}
