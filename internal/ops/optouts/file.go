package optouts

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/table"
)

// file is another system's list of opt-outs.
type file struct {
	*table.Reader
	columns
	scope Scope
}

func open(input *table.File, scope Scope) (*file, error) {
	if _, known := phone.Region(scope.Country); !known {
		return nil, errors.New("--country must be an ISO 3166 code or an English name, such as US")
	}
	if _, err := scope.brands(); err != nil {
		return nil, err
	}
	reader, err := input.Rows(isHeader)
	if err != nil {
		return nil, err
	}
	found, err := columnsOf(reader.Columns)
	return &file{reader, found, scope}, err
}

func cellOf(row table.Row, column int) string {
	if column < 0 {
		return ""
	}
	return table.Value(row.Cells[column])
}

// read returns a row's numbers in E.164, and the brands that they are for. A number that cannot be read does not cost the others.
func (f *file) read(row table.Row) (numbers, brands []string, err error) {
	if row.Problem != "" {
		return nil, nil, errors.New(row.Problem)
	}
	scope := f.scope
	if brand := cellOf(row, f.brand); brand != "" {
		name, _ := names.Read(brand)
		scope.Named = []string{cmp.Or(name, fmt.Sprintf("%.*s", names.MaxLength, brand))}
	}
	if brands, err = scope.brands(); err != nil {
		return nil, nil, err
	}
	if f.Columns == nil {
		if err := f.checkBare(row); err != nil {
			return nil, nil, err
		}
	}
	filled := slices.DeleteFunc(slices.Clone(f.phones), func(c phoneColumn) bool { return !mayBeNumber.MatchString(cellOf(row, c.number)) })
	if len(filled) == 0 {
		filled = f.phones[:1]
	}
	for _, c := range filled {
		switch number, problem := f.readPhone(row, c); {
		case problem == nil && !slices.Contains(numbers, number):
			numbers = append(numbers, number)
		case problem != nil && len(filled) > 1:
			err = cmp.Or(err, fmt.Errorf("%s: %w", f.Columns[c.number], problem))
		case problem != nil:
			err = problem
		}
	}
	return numbers, brands, err
}

// readPhone takes the country from the first column that has one. A later column may be about another address, so it must agree with --country.
func (f *file) readPhone(row table.Row, c phoneColumn) (string, error) {
	typed := cellOf(row, c.number)
	for nth, i := range c.countries {
		country := table.Country(f.Columns[i], row.Cells[i])
		if country == "" {
			continue
		}
		number, err := f.readNumber(typed, country)
		if byDefault, _ := f.readNumber(typed, ""); nth > 0 && byDefault != "" && byDefault != number {
			return "", fmt.Errorf("the phone number could be of --country or of the column %s; fill in %s", f.Columns[i], f.Columns[c.countries[0]])
		}
		return number, err
	}
	return f.readNumber(typed, "")
}

// mayBeNumber tells a mistyped number, or a spreadsheet's error, from a word such as "none" beside a good one.
var mayBeNumber = regexp.MustCompile(`\p{Nd}.*\p{Nd}|^#`)

// checkBare is for a file with no header, of which only the first cell is read. It refuses a row whose other cells would matter.
func (f *file) checkBare(row table.Row) error {
	number, _ := f.readNumber(row.Cells[0], "")
	for _, cell := range row.Cells[1:] {
		_, numberErr := f.readNumber(cell, "")
		if _, dateErr := table.ReadDate(cell, table.DayFirst); numberErr == nil && dateErr != nil {
			return errors.New("has a phone number after its first cell; put one number on each line, or give its column the heading phone")
		}
		if abroad, err := f.readNumber(row.Cells[0], cell); err == nil && abroad != number {
			return errors.New("seems to have a country beside its national number; give the columns the headings phone and country")
		}
	}
	return nil
}

func (f *file) readNumber(typed, country string) (string, error) {
	if damage := table.Damage(typed); damage != "" {
		return "", errors.New("the phone number " + damage)
	}
	number, err := parse.Flags.Phone(typed, cmp.Or(country, f.scope.Country))
	switch {
	case err == nil:
		return number, canExist(number)
	case table.Garbled(typed + country):
		return "", errors.New("the phone number or its country is not UTF-8; " + table.EncodingAdvice)
	case country != "":
		return "", errors.New(strings.ReplaceAll(err.Error(), "--country", "the country"))
	}
	return "", err
}

// daySlack runs from midnight in UTC until that day has ended in every time zone.
const daySlack = 36 * time.Hour

// readDate returns the zero time for an empty cell, and for one that is not readable, such as 01/03/2024, which may be two days.
// A time of day with no offset could be hours out, so only its day is kept.
func readDate(typed string, order table.DateOrder) (since time.Time, slack time.Duration, readable bool) {
	switch date, err := table.ReadDate(typed, order); {
	case err != nil:
		return time.Time{}, 0, typed == ""
	case date.Zoned:
		return date.Time, 0, true
	default:
		return date.Truncate(24 * time.Hour), daySlack, true
	}
}

// canExist refuses an impossible number. Opting it out would leave the customer who asked still getting texts.
func canExist(number string) error {
	if err := phone.CanExist(number); err != nil {
		return fmt.Errorf("the phone number %w", err)
	}
	return nil
}
