// Package parse reads what people type to choose notices and customers, for the commands, the API and the console alike.
package parse

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// Source is where the values were typed. Its value is the prefix of a name there, such as the -- of a flag.
type Source string

const (
	// Query is a URL's query. A form sends its empty fields too, and a + that was not escaped arrives as a space.
	Query Source = ""
	// Flags also take an age for a time, and a country for a national number.
	Flags Source = "--"
)

// mistake returns a plain error for a flag, and a *notice.FieldError for a query parameter.
func (s Source) mistake(name, problem string) error {
	if s == Flags {
		return errors.New("--" + name + " " + problem)
	}
	return &notice.FieldError{Field: name, Problem: problem}
}

// reading keeps the first mistake, so that the fields can be read one after another.
type reading struct {
	Source
	values url.Values
	err    error
}

func (r *reading) refuse(name, problem string) {
	if r.err == nil {
		r.err = r.mistake(name, problem)
	}
}

func (r *reading) text(name string) string { return strings.TrimSpace(r.values.Get(name)) }

// Filter reads the values that choose notices, and ignores any others.
func (s Source) Filter(values url.Values) (readback.Filter, error) {
	r := &reading{Source: s, values: values}
	filter := readback.Filter{
		IDs: values["id"], Prefix: r.text("prefix"), Order: r.text("order"), Parcel: r.text("parcel"),
		State: oneOf(r, "state", notice.States()), Reason: oneOf(r, "reason", readback.Reasons()),
	}
	// An order that was cut off at its # must not choose everybody's notices.
	if values.Has("order") && filter.Order == "" {
		r.refuse("order", "must not be empty; in an address, write # as %23 or leave it out")
	}
	if values.Has("parcel") && filter.Parcel == "" {
		r.refuse("parcel", "must not be empty")
	}
	for _, brand := range values["brand"] {
		if brand != "" {
			filter.Brands = append(filter.Brands, strings.ToLower(strings.TrimSpace(brand)))
		}
	}
	filter.Since, filter.Until = r.span("")
	if values.Has("email") && r.err == nil {
		filter.Email, r.err = s.Address(values.Get("email"))
	}
	if values.Has("to") && r.err == nil {
		filter.To, r.err = s.Phone(values.Get("to"), values.Get("country"))
	}
	return filter, r.err
}

// Report reads the values that say what a report covers.
func (s Source) Report(values url.Values) (query report.Query, err error) {
	r := &reading{Source: s, values: values}
	query.Since, query.Until = r.span(", which is left out: for one day, give the next as " + string(s) + "until")
	if values.Has("by") && (s == Flags || strings.Join(values["by"], "") != "") {
		if query.By, err = report.ReadDimensions(values["by"]...); err != nil {
			r.refuse("by", err.Error())
		}
	}
	for _, typed := range values["brand"] {
		brand, valid := names.Read(typed)
		if query.Brands = append(query.Brands, brand); !valid {
			r.refuse("brand", names.Rule)
		}
	}
	return query, r.err
}

// OutOfOrder starts the problem of a span that ends before it begins.
const OutOfOrder = "must be earlier than "

func (r *reading) span(advice string) (since, until time.Time) {
	since, until = r.time("since"), r.time("until")
	if r.Source == Flags && advice == "" {
		advice = "; with ages, --since takes the greater"
	}
	if !until.IsZero() && !since.Before(until) {
		r.refuse("since", OutOfOrder+string(r.Source)+"until"+advice)
	}
	return since, until
}

func (r *reading) time(name string) time.Time {
	// The last one counts, so that a flag can override a script's default.
	given := r.values[name]
	if len(given) == 0 || r.Source == Query && given[len(given)-1] == "" {
		return time.Time{}
	}
	t, err := r.Time(given[len(given)-1], time.Now())
	if err != nil {
		r.refuse(name, err.Error())
	}
	return t
}

var spellings = strings.NewReplacer("-", "_", " ", "_", "cancelled", "canceled") //nolint:misspell // People type both.

func oneOf[Word ~string](r *reading, name string, words []Word) Word {
	word := Word(spellings.Replace(strings.ToLower(r.text(name))))
	switch {
	case word == "" || slices.Contains(words, word):
	case r.Source == Flags && slices.Contains(readback.Reasons(), notice.Reason(word)):
		r.refuse(name, fmt.Sprintf("was given a reason: write --reason %s", word))
	case r.Source == Flags && slices.Contains(notice.States(), notice.State(word)):
		r.refuse(name, fmt.Sprintf("was given a state: write --state %s", word))
	default:
		r.refuse(name, "must be one of "+Choices(words))
	}
	return word
}

// Choices lists the words from which one must be typed.
func Choices[Word ~string](words []Word) string {
	parts := make([]string, len(words))
	for i, word := range words {
		parts[i] = string(word)
	}
	return strings.Join(parts, ", ")
}
