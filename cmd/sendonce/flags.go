package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/notice"
)

// positive is a flag's whole number above zero.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (p *positive) Type() string   { return "N" }
func (p *positive) Set(typed string) error {
	n, err := strconv.Atoi(typed)
	if err != nil || n < 1 {
		return errors.New("must be a whole number above zero")
	}
	*p = positive(n)
	return nil
}

const newToFlag = "new-to"

// filled reads a flag that must not be empty, as it would be with an unset shell variable.
func filled(into *string) func(string) error {
	return func(typed string) error {
		if *into = typed; strings.TrimSpace(typed) == "" {
			return errors.New("must not be empty")
		}
		return nil
	}
}

// single is a flag's value that a second one may not replace.
type single struct {
	pflag.Value
	first *string
}

func (s *single) Set(typed string) error {
	if s.first != nil && *s.first != typed {
		return errors.New("takes one value, and was given two")
	}
	s.first = &typed
	return s.Value.Set(typed)
}

// takeOnce is for the flags that people repeat to mean both. The library would silently keep the last.
func takeOnce(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		flag := cmd.Flags().Lookup(name)
		flag.Value = &single{Value: flag.Value}
	}
}

// addFilterFlags adds the flags that choose notices. The function that it returns reads them.
func addFilterFlags(cmd *cobra.Command) func() (ledger.Filter, error) {
	var filter ledger.Filter
	var to, country string
	// An empty value is most likely an unset shell variable, and must not widen the choice.
	flag := func(name, usage string, read func(typed string) error) {
		cmd.Flags().Func(name, usage, func(typed string) error {
			if typed = strings.TrimSpace(typed); typed == "" {
				return errors.New("must not be empty")
			}
			return read(typed)
		})
	}
	flag("state", "only notices in this `state`: "+joined(notice.States()), func(typed string) (err error) {
		filter.State, err = oneOf(typed, notice.States())
		return err
	})
	flag("reason", "only notices with this `reason`: "+joined(ledger.Reasons()), func(typed string) (err error) {
		filter.Reason, err = oneOf(typed, ledger.Reasons())
		return err
	})
	flag("prefix", "only notices whose id starts with this `text`", func(typed string) error { filter.Prefix = typed; return nil })
	flag("order", "only notices of this order `number`, or with it in their id if they name no order", func(typed string) error { filter.Order = typed; return nil })
	flag("brand", "only notices of this `brand`; repeat it for several", func(typed string) error {
		brand, valid := names.Read(typed)
		if filter.Brands = append(filter.Brands, brand); !valid {
			return errors.New("is not a brand's name")
		}
		return nil
	})
	flag("to", "only notices to this `phone`", func(typed string) error { to = typed; return nil })
	flag("email", "only notices that have this `address`", func(typed string) (err error) {
		filter.Email, err = parseAddress(typed)
		return err
	})
	cmd.Flags().StringVar(&country, "country", "", "read a phone number with no + as of the country with this `code`, such as US")
	flag("since", "only notices that arrived since this `time`: "+timeForms, func(typed string) (err error) {
		filter.Since, err = parseTime(typed, time.Now())
		return err
	})
	flag("until", "only notices that arrived before this `time`", func(typed string) (err error) {
		filter.Until, err = parseTime(typed, time.Now())
		return err
	})
	takeOnce(cmd, "state", "reason", "prefix", "order", "to", "email")
	return func() (_ ledger.Filter, err error) {
		if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
			return filter, errors.New("--since must be earlier than --until; with ages, --since takes the greater")
		}
		if to != "" {
			filter.To, err = parsePhone(to, country)
		} else if cmd.Flags().Changed("country") && !cmd.Flags().Changed(newToFlag) {
			err = errors.New("--country is not a filter: it only says how to read a national number, and none was given")
		}
		return filter, err
	}
}

func parsePhone(typed, country string) (string, error) {
	phone, err := notice.ParsePhone(typed, country)
	if wrong, ok := errors.AsType[*notice.FieldError](err); ok {
		subject := map[string]string{"to": "the phone number", "country": "--country"}[wrong.Field]
		return "", errors.New(subject + " " + strings.ReplaceAll(wrong.Problem, `"country"`, "--country"))
	}
	return phone, err
}

func parseAddress(typed string) (string, error) {
	address, err := notice.ParseEmail(typed)
	if wrong, ok := errors.AsType[*notice.FieldError](err); ok {
		return "", errors.New("the email address " + wrong.Problem)
	}
	return address, err
}

var spellings = strings.NewReplacer("-", "_", " ", "_", "cancelled", "canceled") //nolint:misspell // People type both.

func oneOf[Word ~string](typed string, words []Word) (Word, error) {
	word := Word(spellings.Replace(strings.ToLower(typed)))
	switch {
	case slices.Contains(words, word):
		return word, nil
	case slices.Contains(ledger.Reasons(), notice.Reason(word)):
		return "", fmt.Errorf("that is a reason, not a state: write --reason %s", word)
	case slices.Contains(notice.States(), notice.State(word)):
		return "", fmt.Errorf("that is a state, not a reason: write --state %s", word)
	}
	return "", errors.New("must be one of " + joined(words))
}

func joined[Word ~string](words []Word) string {
	parts := make([]string, len(words))
	for i, word := range words {
		parts[i] = string(word)
	}
	return strings.Join(parts, ", ")
}

const timeForms = "RFC 3339, a date (from midnight UTC), or an age such as 2h or 3d"

var agePattern = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)

// parseTime refuses a time of day without its offset, which could be hours from what was meant.
func parseTime(typed string, now time.Time) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	// The last layout is how psql prints a time.
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z07"} {
		if t, err := time.Parse(layout, strings.ToUpper(strings.Replace(typed, " ", "T", 1))); err == nil && t.Year() > 1 {
			return t, nil
		}
	}
	if match := agePattern.FindStringSubmatch(strings.ReplaceAll(typed, " ", "")); match != nil && typed != "" {
		days, _ := strconv.Atoi(match[1]) // No days are zero days.
		// The prefix lets the rest be empty, and makes a bare 0 need its unit too.
		if rest, err := time.ParseDuration("0s" + match[2]); err == nil {
			return now.UTC().AddDate(0, 0, -days).Add(-rest), nil
		}
	}
	return time.Time{}, errors.New("must be a time with its offset (2026-03-01T14:30:00Z), a date (2026-03-01) or an age (90m, 2h, 3d)")
}
