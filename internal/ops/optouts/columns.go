package optouts

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/table"
)

var (
	// plainPhone matches the headings that are a header even alone on their line.
	// Any other heading that is alone on its line may be the file's title.
	plainPhone = regexp.MustCompile(`^((customer|contact|mobile|cell|sms)_?)?((tele)?phone|mobile|cell|tel|msisdn|sms)s?(_?(numbers?|no))?$|^(phone|mobile|cell)_text$`)
	// aboutPhone marks a column that speaks of a phone, and holds none.
	aboutPhone = regexp.MustCompile(`(^|_)(accepts?|allows?|has|is|consent|marketing|status|state|type|label|verified|valid|carrier|country|code|prefix|ext|extension|date|at|on|time|timestamp|id|sid|body|text|message|count)($|_)`)
	// vagueHeadings hold the numbers if no heading speaks of a phone. Both lists have the likeliest first.
	vagueHeadings = []string{"recipient", "recipients", "number", "numbers", "to", "from"}
	dateHeadings  = []string{"since", "opted_out_at", "opt_out_date", "opted_out_on", "unsubscribed_at", "date"}
	holdsNumber   = regexp.MustCompile(`^(\d_?){7,}$`)
)

// columns says which cell of a row holds what. A column that the file lacks is -1.
type columns struct {
	phones      []phoneColumn
	brand, date int
}

// phoneColumn has the columns that may give the number's country, the likeliest first.
type phoneColumn struct {
	number    int
	countries []int
}

func namesPhone(name string) bool {
	return plainPhone.MatchString(name) || table.MentionsPhone(name) && !aboutPhone.MatchString(name)
}

// isHeader also accepts a line that names a country, so that an unknown heading for the numbers does not lose that column.
func isHeader(names []string) bool {
	switch {
	case slices.ContainsFunc(names, holdsNumber.MatchString):
		return false
	case slices.ContainsFunc(names, plainPhone.MatchString), findHeading(names, vagueHeadings...) >= 0:
		return true
	}
	// A line that was split at the wrong separator is one long name.
	return len(names) > 1 && (slices.ContainsFunc(names, namesPhone) || slices.ContainsFunc(names, table.NamesCountry))
}

// columnsOf takes the first cell for the number where the file has no header.
func columnsOf(names []string) (columns, error) {
	c := columns{brand: findHeading(names, "brand"), date: findHeading(names, dateHeadings...)}
	var numbers, others []int
	for i, name := range names {
		if namesPhone(name) {
			numbers = append(numbers, i)
		} else if i != c.brand && i != c.date && !table.NamesCountry(name) {
			others = append(others, i)
		}
	}
	switch vague := findHeading(names, vagueHeadings...); {
	case names == nil:
		numbers = []int{0}
	// In a gateway's export the customer is the sender of a STOP, but the recipient of a refused text.
	case len(numbers) == 0 && vague >= 0 && names[vague] == "to" && slices.Contains(names, "from"):
		return c, errors.New("the file has the columns to and from; rename the one with the customers' numbers to phone")
	case len(numbers) > 0:
	case vague >= 0:
		numbers = []int{vague}
	case len(others) == 1:
		numbers = others
	default:
		return c, errors.New("no heading of the file names a phone; name the column of numbers phone")
	}
	for _, number := range numbers {
		c.phones = append(c.phones, phoneColumn{number, countriesFor(names, number)})
	}
	return c, nil
}

// countriesFor prefers the country of the number's own address, as Billing Country is for Billing Phone.
func countriesFor(names []string, number int) (countries []int) {
	if names == nil {
		return nil
	}
	address, _, _ := strings.Cut(names[number], "_")
	for _, fits := range []func(string) bool{
		func(name string) bool { return table.NamesCountry(name) && strings.HasPrefix(name, address+"_") },
		func(name string) bool { return name == "country" },
		table.NamesCountry,
	} {
		for i, name := range names {
			if fits(name) && !slices.Contains(countries, i) {
				countries = append(countries, i)
			}
		}
	}
	return countries
}

// findHeading finds the first of the headings that the file has.
func findHeading(names []string, headings ...string) int {
	for _, heading := range headings {
		if i := slices.Index(names, heading); i >= 0 {
			return i
		}
	}
	return -1
}

func (c columns) unread(names []string) (unread []string) {
	for i, name := range names {
		if name != "" && i != c.brand && i != c.date && !slices.ContainsFunc(c.phones, func(p phoneColumn) bool { return i == p.number || slices.Contains(p.countries, i) }) {
			unread = append(unread, name)
		}
	}
	return unread
}
