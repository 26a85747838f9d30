package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/table"
)

// The headings under which other systems export a number and the time of its opt-out, the likeliest first.
var (
	phoneHeadings = []string{
		"phone", "phone_number", "phonenumber", "mobile", "mobile_number", "mobile_phone", "cell", "cell_phone", "telephone", "tel",
		"msisdn", "recipient", "number", "to", "from",
	}
	dateHeadings = []string{"since", "opted_out_at", "opt_out_date", "opted_out_on", "unsubscribed_at", "date"}
)

const (
	// importPart keeps short the time for which an import locks notices.
	importPart = 1000
	// maxRefusals bounds the report of a file that is wrong throughout.
	maxRefusals = 1000
)

type importReport struct {
	ledger.OptOutsAdded
	Refused  int          `json:"refused"`
	Refusals []refusedRow `json:"refusals"`
	// Undated counts the rows whose date could not be read. They count from now.
	Undated int      `json:"undated"`
	Unread  []string `json:"unread_columns,omitempty"`
}

type refusedRow struct {
	Line    int    `json:"line"`
	Problem string `json:"problem"`
}

// optOutFile says which cell of a row holds what. A column that the file lacks is -1.
type optOutFile struct {
	*table.Reader
	scope                       optOutScope
	phone, country, brand, date int
	done                        importReport
}

func importOptOuts(cmd *cobra.Command, path string, scope optOutScope) error {
	input := cmd.InOrStdin()
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return err
		}
		defer opened.Close()
		input = opened
	}
	file, err := openOptOuts(input, scope)
	if err != nil {
		return err
	}
	for more := true; more && err == nil; {
		var part []ledger.NewOptOut
		var readErr error
		part, more, readErr = file.readPart()
		added, storeErr := scope.store.ImportOptOuts(cmd.Context(), part, operatorName())
		file.done.Add(added)
		err = errors.Join(readErr, storeErr)
	}
	switch done := file.done; {
	case err != nil:
	case done.Refused > 0:
		err = errors.New(counted(done.Refused, "row") + " could not be read; mend the file, and import it again")
	case done.Added+done.Already+done.Outdated == 0:
		cmd.PrintErrln("The file holds no number.")
	}
	return errors.Join(report(cmd, file.done, file.done.print), err)
}

func openOptOuts(input io.Reader, scope optOutScope) (*optOutFile, error) {
	if _, known := phone.Region(scope.country); !known {
		return nil, errors.New("--country must be an ISO 3166 code, such as US")
	}
	reader, err := table.NewReader(input, func(columns []string) bool { return column(columns, phoneHeadings...) >= 0 })
	if err != nil {
		return nil, err
	}
	columns := reader.Columns
	f := &optOutFile{
		Reader: reader, scope: scope, phone: column(columns, phoneHeadings...), date: column(columns, dateHeadings...),
		country: column(columns, "country"), brand: column(columns, "brand"), done: importReport{Refusals: []refusedRow{}},
	}
	for i, name := range columns {
		if name != "" && !slices.Contains([]int{f.phone, f.country, f.brand, f.date}, i) {
			f.done.Unread = append(f.done.Unread, name)
		}
	}
	if f.brand < 0 || len(scope.named) > 0 {
		_, err = scope.brands()
	}
	return f, err
}

// column finds the first of the headings that the file has.
func column(columns []string, headings ...string) int {
	for _, heading := range headings {
		if i := slices.Index(columns, heading); i >= 0 {
			return i
		}
	}
	return -1
}

func (f *optOutFile) readPart() (part []ledger.NewOptOut, more bool, err error) {
	for len(part) < importPart {
		row, err := f.Next()
		if errors.Is(err, io.EOF) {
			return part, false, nil
		} else if err != nil {
			return part, false, err
		}
		optOuts, problem := f.read(row)
		if part = append(part, optOuts...); problem != nil {
			if f.done.Refused++; f.done.Refused <= maxRefusals {
				f.done.Refusals = append(f.done.Refusals, refusedRow{row.Line, problem.Error()})
			}
		}
	}
	return part, true, nil
}

func (f *optOutFile) read(row table.Row) (optOuts []ledger.NewOptOut, err error) {
	if row.Problem != "" {
		return nil, errors.New(row.Problem)
	}
	cell := func(column int) string {
		if column < 0 {
			return ""
		}
		return row.Cells[column]
	}
	// With no header, the number is in the first cell.
	typed, scope := cell(max(f.phone, 0)), f.scope
	if damage := table.Damage(typed); damage != "" {
		return nil, errors.New("the phone number " + damage)
	}
	number, err := parsePhone(typed, cmp.Or(cell(f.country), scope.country))
	if err != nil && cell(f.country) != "" {
		// A country that is spelt out must not cost an opt-out whose number needs none.
		if number, _ = parsePhone(typed, ""); number == "" || !strings.HasPrefix(typed, "+") {
			return nil, errors.New(strings.ReplaceAll(err.Error(), "--country", "the country"))
		}
	} else if err != nil {
		return nil, err
	}
	if brand := cell(f.brand); brand != "" && !scope.all {
		name, _ := names.Read(brand)
		scope.named = []string{cmp.Or(name, shorten(brand, names.MaxLength))}
	}
	brands, err := scope.brands()
	since := f.readDate(cell(f.date))
	for _, brand := range brands {
		optOuts = append(optOuts, ledger.NewOptOut{Number: number, Brand: brand, Since: since})
	}
	return optOuts, err
}

// readDate returns zero for a date that it cannot read, as that is no reason to go on texting.
func (f *optOutFile) readDate(typed string) time.Time {
	date, err := parseTime(typed, time.Now())
	if err != nil {
		// A time of day with no offset could be hours out, so only its day is kept.
		date, err = time.Parse(time.DateOnly, typed[:min(len(typed), len(time.DateOnly))])
	}
	if err != nil && typed != "" {
		f.done.Undated++
	}
	return date
}

func (r importReport) print(p *page) {
	for _, row := range r.Refusals {
		p.row("line " + number(row.Line) + ": " + row.Problem)
	}
	p.row("Added " + counted(r.Added, "opt-out") + "; " + number(r.Already) + " stood already. Closed " + counted(r.Stopped, "pending notice") + ".")
	if r.Outdated > 0 {
		p.row("Left out " + counted(r.Outdated, "opt-out") + " that a START or an operator has lifted since.")
	}
	if r.Undated > 0 {
		p.row("Took today for " + counted(r.Undated, "date") + " not in the form 2026-03-01.")
	}
	if len(r.Unread) > 0 {
		p.row("Every row counted as an opt-out. These columns were not read: " + strings.Join(r.Unread, ", ") + ".")
	}
}
