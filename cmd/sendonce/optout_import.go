package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
)

const (
	// importPart keeps short the time for which an import locks notices.
	importPart = 1000
	// maxRefusals bounds the report of a file that is wrong throughout.
	maxRefusals = 1000
)

type importReport struct {
	customer.OptOutsAdded
	Refused  int          `json:"refused"`
	Refusals []refusedRow `json:"refusals"`
	// Undated counts the rows whose date could not be read. They count from now.
	Undated      int      `json:"undated"`
	FirstUndated int      `json:"first_undated_line,omitempty"`
	Unread       []string `json:"unread_columns,omitempty"`
	// OtherBrands are those that no row was for.
	OtherBrands []string `json:"other_brands,omitempty"`
}

type refusedRow struct {
	Line    int    `json:"line"`
	Problem string `json:"problem"`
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
	done := importReport{Refusals: []refusedRow{}, Unread: file.unreadColumns(), OtherBrands: slices.Clone(scope.known)}
	for more := true; more && err == nil; {
		var part []customer.NewOptOut
		var readErr error
		part, more, readErr = done.readPart(file)
		added, storeErr := scope.store.ImportOptOuts(cmd.Context(), part, operatorName())
		done.Add(added)
		err = errors.Join(readErr, storeErr)
	}
	took := done.Added+done.Already+done.Outdated > 0
	if !took {
		done.OtherBrands = nil
	}
	switch {
	case err != nil:
	case done.Refused > 0 && !took && file.Columns == nil:
		err = errors.New("no row could be read; if the file has a header, name the column of numbers phone")
	case done.Refused > 0:
		err = errors.New(counted(done.Refused, "row") + " could not be read; mend the file, and import it again")
	case !took:
		cmd.PrintErrln("The file holds no number.")
	}
	return errors.Join(report(cmd, done, done.print), err)
}

// readPart returns the file's next opt-outs, and notes what was wrong with their rows.
func (r *importReport) readPart(file *optOutFile) (part []customer.NewOptOut, more bool, err error) {
	for len(part) < importPart {
		row, err := file.Next()
		if errors.Is(err, io.EOF) {
			return part, false, nil
		} else if err != nil {
			return part, false, err
		}
		number, brands, problem := file.read(row)
		if problem != nil {
			if r.Refused++; r.Refused <= maxRefusals {
				r.Refusals = append(r.Refusals, refusedRow{row.Line, problem.Error()})
			}
			continue
		}
		// A date that cannot be read is no reason to go on texting.
		since, slack, readable := readOptOutDate(cellOf(row, file.date))
		if !readable {
			r.Undated, r.FirstUndated = r.Undated+1, cmp.Or(r.FirstUndated, row.Line)
		}
		part = append(part, customer.NewOptOut{Number: number, Brands: brands, Since: since, Slack: slack})
		r.OtherBrands = slices.DeleteFunc(r.OtherBrands, func(brand string) bool { return len(brands) == 0 || slices.Contains(brands, brand) })
	}
	return part, true, nil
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
		p.row("Took today for " + counted(r.Undated, "date") + " that could not be read for certain, the first on line " + number(r.FirstUndated) + ". Write a date as 2026-03-01.")
	}
	if len(r.Unread) > 0 {
		p.row("Every row counted as an opt-out. These columns were not read: " + strings.Join(r.Unread, ", ") + ".")
	}
	if len(r.OtherBrands) > 0 {
		p.row(untouched(r.OtherBrands))
	} else if r.Added+r.Already > 0 {
		p.row("A row that names no brand holds for every brand.")
	}
}
