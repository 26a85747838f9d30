package parse

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Phone returns a number in E.164. Only flags have a country.
func (s Source) Phone(typed, country string) (string, error) {
	if s == Query {
		country = ""
	}
	number, err := notice.ParsePhone(typed, country)
	if rest, cut := strings.CutPrefix(typed, " "); s == Query && cut && err != nil {
		number, err = notice.ParsePhone("+"+rest, "")
	}
	switch wrong, refused := errors.AsType[*notice.FieldError](err); {
	case !refused:
		return number, err
	case s == Query:
		return "", s.mistake("to", "must be a whole phone number with its + and country code, such as +12025550142")
	case wrong.Field == "country":
		return "", s.mistake("country", wrong.Problem)
	default:
		return "", errors.New("the phone number " + strings.ReplaceAll(wrong.Problem, `"country"`, "--country"))
	}
}

// Address returns an email address as it is stored.
func (s Source) Address(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); s == Query {
		typed = strings.ReplaceAll(typed, " ", "+")
	}
	address, err := notice.ParseEmail(typed)
	switch wrong, refused := errors.AsType[*notice.FieldError](err); {
	case !refused:
		return address, err
	case s == Query:
		return "", s.mistake("email", "must be one whole address, such as name@example.com")
	default:
		return "", errors.New("the email address " + wrong.Problem)
	}
}

var agePattern = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)

// Time reads a date as its midnight in UTC. It refuses a time of day without its offset, which could be hours from what was meant.
func (s Source) Time(typed string, now time.Time) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	readings := []string{typed, typed + "T00:00Z"}
	if s == Query {
		readings = append(readings, strings.Replace(typed, " ", "+", 1))
	}
	for _, reading := range readings {
		if t, ok := notice.Time(reading).Instant(); ok && t.Year() > 1 {
			return t, nil
		}
	}
	if s == Query {
		return time.Time{}, errors.New("must be a date, such as 2026-03-01, or an RFC 3339 time with its offset, such as 2026-03-01T14:30:00Z")
	}
	if match := agePattern.FindStringSubmatch(strings.ReplaceAll(typed, " ", "")); match != nil && typed != "" {
		days, _ := strconv.Atoi(match[1]) // An age with no days gives 0.
		// The prefix lets the rest be empty, and makes a bare 0 need its unit too.
		if rest, err := time.ParseDuration("0s" + match[2]); err == nil {
			return now.UTC().AddDate(0, 0, -days).Add(-rest), nil
		}
	}
	return time.Time{}, errors.New("must be a time with its offset (2026-03-01T14:30:00Z), a date (2026-03-01) or an age (90m, 2h, 3d)")
}
