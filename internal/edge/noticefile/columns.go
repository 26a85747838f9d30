package noticefile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// field returns the notice's field of that name, or nil. It reads "timezone" and "e_mail" too.
func field(n *notice.Notice, name string) *string {
	switch strings.ReplaceAll(name, "_", "") {
	case "id":
		return &n.ID
	case "to":
		return &n.To
	case "country":
		return &n.Country
	case "email":
		return &n.Email
	case "text":
		return &n.Text
	case "template":
		return &n.Template
	case "data":
		return (*string)(&n.Data)
	case "locale":
		return &n.Locale
	case "order":
		return &n.Order
	case "brand":
		return &n.Brand
	case "timezone":
		return &n.TimeZone
	case "occurredat":
		return (*string)(&n.OccurredAt)
	case "sendafter":
		return (*string)(&n.SendAfter)
	case "expiresat":
		return (*string)(&n.ExpiresAt)
	}
	return nil
}

func isField(name string) bool { return field(&notice.Notice{}, name) != nil }

// column says under which name the cell at that index of each row is read.
type column struct {
	name  string
	index int
	// mapped is set if Options.Headings names it, or reads it under another name too.
	mapped bool
}

type columns []column

// columnsOf leaves out the columns that have no heading, and those whose name was given to another.
func columnsOf(names []string, headings map[string]string) (all columns) {
	var read []int
	for _, name := range slices.Sorted(maps.Keys(headings)) {
		if i := slices.Index(names, table.Name(headings[name])); i >= 0 {
			all, read = append(all, column{table.Name(name), i, true}), append(read, i)
		}
	}
	given := slices.Clone(all)
	for i, name := range names {
		if name != "" && !given.has(name) {
			all = append(all, column{name, i, slices.Contains(read, i)})
		}
	}
	return all
}

func (c columns) has(name string) bool {
	var n notice.Notice
	return slices.ContainsFunc(c, func(other column) bool {
		return other.name == name || isField(name) && field(&n, name) == field(&n, other.name)
	})
}

var phoneHeading = regexp.MustCompile(`phone|mobile|(^|_)(tel|cell|sms|msisdn)($|_)`)

// lacks names what the columns need to be a header. It is empty if they are one.
func (c columns) lacks() string {
	// With a phone under another heading, an email column alone would mail every customer.
	phone := slices.IndexFunc(c, func(one column) bool { return phoneHeading.MatchString(one.name) })
	var lacks []string
	if !c.has("id") {
		lacks = append(lacks, "no column id, which names each parcel for good (--column id=HEADING reads it from another)")
	}
	switch {
	case c.has("to"):
	case phone >= 0:
		lacks = append(lacks, "no column to, for the phone number (--column to="+c[phone].name+" reads it from that one)")
	case !c.has("email"):
		lacks = append(lacks, "no column to, for the phone number (--column to=HEADING reads it from another)")
	}
	return strings.Join(lacks, ", and ")
}

// nearlyTimes holds headings that are most likely a misspelt time. To pass one over would send early or late.
var nearlyTimes = map[string]*regexp.Regexp{
	"send_after": regexp.MustCompile(`^(send|sned)_?(at|on|date|time|[afetr]{3,6})$|^(sent|sen|snd)_?after$`),
	"expires_at": regexp.MustCompile(`^(expires?|expire_?at|expires?_?(on|after)|ex(pri|ipr)es_?at)$`),
}

// check refuses a header with which every row would be misread.
func (c columns) check(names []string, options Options) error {
	for _, name := range slices.Sorted(maps.Keys(options.Headings)) {
		if heading := options.Headings[name]; !slices.Contains(names, table.Name(heading)) {
			return fmt.Errorf("has no column %q, from which to read %s", heading, name)
		}
	}
	for i, one := range c {
		if c[:i].has(one.name) {
			return errors.New("has two columns named " + one.name + "; rename or remove one")
		}
		for meant, pattern := range nearlyTimes {
			if !one.mapped && !c.has(meant) && pattern.MatchString(one.name) {
				return errors.New("has a column " + one.name + ", which is not " + meant + "; rename it to that, or to something else if it is data")
			}
		}
	}
	if !c.has("template") && options.Defaults.Template == "" {
		return c.checkTexts(options)
	}
	return nil
}

// checkTexts is for a file in which no row can have a template. It refuses the data that would be ignored.
func (c columns) checkTexts(options Options) error {
	if !c.has("text") {
		return errors.New("has no column text and no column template; add one, or name the template with --template")
	}
	if options.Defaults.Data != "" {
		return errors.New("has no column template and there is no --template, so nothing would use --data")
	}
	for _, name := range slices.Sorted(maps.Keys(options.Headings)) {
		if !isField(table.Name(name)) {
			return errors.New("has no column template and there is no --template, and in --column, " + name + " is not a field of a notice")
		}
	}
	return nil
}
