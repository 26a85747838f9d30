package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// longest keeps sums of durations far from overflow.
	longest = 36500 * day
)

func whole(least, most int) parser[int] {
	return func(value string) (int, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

var (
	decimalPattern = regexp.MustCompile(`^\d*\.?\d+$`)
	daysPattern    = regexp.MustCompile(`^(\d*\.?\d+)d(\d.*)?$`)
	// Spaces beside a unit mean nothing. Between two digits they are a mistake.
	unitPattern = regexp.MustCompile(`\s*([a-zµ]+)\s*`)
)

func rate(value string) (float64, error) {
	value = trim(strings.TrimSuffix(value, "/s"))
	perSecond, err := strconv.ParseFloat(value, 64)
	if err != nil || !decimalPattern.MatchString(value) {
		return 0, errors.New("must be a number of sends a second, such as 10 or 0.5, or off")
	}
	return perSecond, nil
}

func duration(least, most time.Duration) parser[time.Duration] {
	return func(value string) (time.Duration, error) {
		if decimalPattern.MatchString(value) {
			return 0, errors.New("needs a unit after the number: ms, s, m, h or d, as in 90s or 30d")
		}
		d, ok := parseDuration(unitPattern.ReplaceAllString(value, "$1"))
		switch {
		case !ok:
			return 0, errors.New("must be a duration in ms, s, m, h or d, such as 90s, 1h30m or 30d")
		case d < least:
			return 0, errors.New("must be at least " + formatDuration(least))
		case d > most:
			return 0, errors.New("must be at most " + formatDuration(most))
		}
		return d, nil
	}
}

// parseDuration adds days to what time.ParseDuration reads.
func parseDuration(value string) (time.Duration, bool) {
	match := daysPattern.FindStringSubmatch(value)
	if match == nil {
		d, err := time.ParseDuration(value)
		return d, err == nil
	}
	hourPerDay, daysErr := time.ParseDuration(match[1] + "h")
	rest, restErr := time.ParseDuration(cmp.Or(match[2], "0"))
	// The cap prevents overflow, and leaves an absurd value still too long.
	const tooLong = longest + day
	return min(hourPerDay, tooLong/24)*24 + min(rest, tooLong), daysErr == nil && restErr == nil
}

func formatDuration(d time.Duration) string {
	switch {
	case d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// customerLimit is zero for off.
func customerLimit(value string) (int, error) {
	if strings.EqualFold(value, off) {
		return 0, nil
	}
	n, err := whole(1, 1000)(value)
	if err != nil {
		return 0, fmt.Errorf("%w, or off", err)
	}
	return n, nil
}
