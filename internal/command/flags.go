package command

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/readback"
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

// single is a flag's value that refuses to be set again to something else.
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

// takeOnce makes the flags refuse a second value. People repeat a flag to mean both values, and pflag would silently keep the last.
func takeOnce(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		flag := cmd.Flags().Lookup(name)
		flag.Value = &single{Value: flag.Value}
	}
}

const timeForms = "RFC 3339, a date (from midnight UTC), or an age such as 2h or 3d"

// collect adds flags whose values package parse reads.
func collect(cmd *cobra.Command, into url.Values, usages map[string]string) {
	for name, usage := range usages {
		cmd.Flags().Func(name, usage, func(typed string) error {
			into.Add(name, typed)
			if _, err := brandName(typed); name == "brand" {
				return err
			}
			return filled(new(string))(typed)
		})
	}
}

func brandName(typed string) (string, error) {
	if brand, valid := names.Read(typed); valid {
		return brand, nil
	}
	return "", errors.New("is not a brand's name")
}

// spanFlags are the filters that a report has too.
var spanFlags = map[string]string{
	"brand": "only notices of this `brand`; repeat it for several",
	"since": "only notices that arrived since this `time`: " + timeForms,
	"until": "only notices that arrived before this `time`",
}

func addCountryFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "country", "", "read a phone number with no + as of the country with this `code`, such as US")
}

// addFilterFlags adds the flags that choose notices. The filter is filled in before the command runs.
func addFilterFlags(cmd *cobra.Command) *readback.Filter {
	var filter readback.Filter
	var country string
	typed := url.Values{}
	collect(cmd, typed, spanFlags)
	collect(cmd, typed, map[string]string{
		"state":  "only notices in this `state`: " + parse.Choices(notice.States()),
		"reason": "only notices with this `reason`: " + parse.Choices(readback.Reasons()),
		"prefix": "only notices whose id starts with this `text`",
		"order":  "only notices of this order `number`, or with it in their id if they name no order",
		"parcel": "only notices about this `parcel`",
		"to":     "only notices to this `phone`",
		"email":  "only notices that have this `address`",
	})
	addCountryFlag(cmd, &country)
	takeOnce(cmd, "state", "reason", "prefix", "order", "parcel", "to", "email")
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("country") && !typed.Has("to") && !cmd.Flags().Changed(newToFlag) {
			return errors.New("--country is not a filter: it only says how to read a national number, and none was given")
		}
		typed.Set("country", country)
		filter, err = parse.Flags.Filter(typed)
		return err
	}
	return &filter
}
