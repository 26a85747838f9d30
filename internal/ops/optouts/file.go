package optouts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/table"
)

// The headings under which other systems export a number and the time of its opt-out, the likeliest first.
var (
	phoneHeadings = []string{
		"phone", "phone_number", "phonenumber", "phone_no", "customer_phone", "contact_phone", "mobile", "mobile_number", "mobile_phone",
		"sms_number", "sms_phone_number", "cell", "cell_phone", "telephone", "tel", "msisdn", "recipient", "number", "to", "from",
	}
	dateHeadings = []string{"since", "opted_out_at", "opt_out_date", "opted_out_on", "unsubscribed_at", "date"}
)

// file is another system's list of opt-outs. It says which cell of a row holds what; a column that the file lacks is -1.
type file struct {
	*table.Reader
	scope                       Scope
	phone, country, brand, date int
}

func open(input io.Reader, scope Scope) (*file, error) {
	if _, known := phone.Region(scope.Country); !known {
		return nil, errors.New("--country must be an ISO 3166 code, such as US")
	}
	reader, err := table.NewReader(input, func(columns []string) bool { return findHeading(columns, phoneHeadings...) >= 0 })
	if err != nil {
		return nil, err
	}
	columns := reader.Columns
	f := &file{
		Reader: reader, scope: scope, phone: findHeading(columns, phoneHeadings...), date: findHeading(columns, dateHeadings...),
		country: findHeading(columns, "country"), brand: findHeading(columns, "brand"),
	}
	if f.country < 0 {
		f.country = slices.IndexFunc(columns, table.NamesCountry)
	}
	// In a gateway's export the customer is the sender of a STOP, but the recipient of a refused text.
	if f.phone >= 0 && columns[f.phone] == "to" && slices.Contains(columns, "from") {
		return nil, errors.New("the file has the columns to and from; rename the one with the customers' numbers to phone")
	}
	_, err = scope.brands()
	return f, err
}

// findHeading finds the first of the headings that the file has.
func findHeading(columns []string, headings ...string) int {
	for _, heading := range headings {
		if i := slices.Index(columns, heading); i >= 0 {
			return i
		}
	}
	return -1
}

func (f *file) unreadColumns() (unread []string) {
	for i, name := range f.Columns {
		if name != "" && !slices.Contains([]int{f.phone, f.country, f.brand, f.date}, i) {
			unread = append(unread, name)
		}
	}
	return unread
}

func cellOf(row table.Row, column int) string {
	if column < 0 {
		return ""
	}
	return row.Cells[column]
}

// read returns a row's number in E.164, and the brands that it is for.
func (f *file) read(row table.Row) (number string, brands []string, err error) {
	if row.Problem != "" {
		return "", nil, errors.New(row.Problem)
	}
	if number, err = f.readNumber(row); err != nil {
		return "", nil, err
	}
	if err := canExist(number); err != nil {
		return "", nil, err
	}
	scope := f.scope
	if brand := cellOf(row, f.brand); brand != "" {
		name, _ := names.Read(brand)
		scope.Named = []string{cmp.Or(name, fmt.Sprintf("%.*s", names.MaxLength, brand))}
	}
	brands, err = scope.brands()
	return number, brands, err
}

// readNumber takes the first cell where the file has no header.
func (f *file) readNumber(row table.Row) (string, error) {
	if f.Columns == nil && slices.ContainsFunc(row.Cells[1:], f.isNumber) {
		return "", errors.New("has a phone number after its first cell; put one number on each line, or give its column the heading phone")
	}
	typed, country := row.Cells[max(f.phone, 0)], cellOf(row, f.country)
	if damage := table.Damage(typed); damage != "" {
		return "", errors.New("the phone number " + damage)
	}
	number, err := parse.Flags.Phone(typed, cmp.Or(country, f.scope.Country))
	if err == nil || country == "" {
		return number, err
	}
	// A country that is spelt out must not cost an opt-out whose number needs none.
	if number, plainErr := parse.Flags.Phone(typed, ""); plainErr == nil && strings.HasPrefix(typed, "+") {
		return number, nil
	}
	return "", errors.New(strings.ReplaceAll(err.Error(), "--country", "the country"))
}

func (f *file) isNumber(cell string) bool {
	_, err := parse.Flags.Phone(cell, f.scope.Country)
	_, _, isDate := readDate(cell)
	return err == nil && !isDate
}

// daySlack runs from midnight in UTC until that day has ended in every time zone.
const daySlack = 36 * time.Hour

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2.1.2006", "1/2/2006", "2/1/2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006",
	}
	timeOfDay = regexp.MustCompile(`[ T,]+\d{1,2}:\d\d.*$`)
)

// readDate returns the zero time for an empty cell, and for one that is not readable, such as 01/03/2024, which may be two days.
// A time of day with no offset could be hours out, so only its day is kept.
func readDate(typed string) (since time.Time, slack time.Duration, readable bool) {
	day := timeOfDay.ReplaceAllString(typed, "")
	if day != typed {
		if exact, err := parse.Flags.Time(typed, time.Now()); err == nil {
			return exact, 0, true
		}
	}
	for _, layout := range dayLayouts {
		date, err := time.Parse(layout, day)
		switch {
		case err != nil:
		case since.IsZero() || date.Equal(since):
			since = date
		default:
			return time.Time{}, 0, false
		}
	}
	return since, daySlack, typed == "" || !since.IsZero()
}

// canExist keeps a mistyped number from standing in for the customer who asked.
func canExist(number string) error {
	if err := phone.CanExist(number); err != nil {
		return fmt.Errorf("the phone number %w", err)
	}
	return nil
}
