package optouts

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/table"
)

const (
	// importPart is how many opt-outs one commit stores. It is small, so that an import locks notices only briefly.
	importPart = 1000
	// maxRefusals bounds the report of a file that is wrong throughout.
	maxRefusals = 1000
)

type Imported struct {
	customer.OptOutsAdded
	Refused  int          `json:"refused"`
	Refusals []RefusedRow `json:"refusals"`
	// Undated counts the rows whose date could not be read. They count from now.
	Undated      int      `json:"undated"`
	FirstUndated int      `json:"first_undated_line,omitempty"`
	Unread       []string `json:"unread_columns,omitempty"`
	// OtherBrands are the known brands that no row was for.
	OtherBrands []string `json:"other_brands,omitempty"`
	// Headed is set if the file has a header.
	Headed bool `json:"-"`
}

type RefusedRow struct {
	Line    int    `json:"line"`
	Problem string `json:"problem"`
}

// Took reports whether any row was an opt-out.
func (r Imported) Took() bool { return r.Added+r.Already+r.Outdated > 0 }

// Import adds an opt-out for each number in another system's list. It returns no report if it cannot tell the file's columns,
// and with any later error a report of what it did before.
func (s Scope) Import(ctx context.Context, input io.Reader, options table.Options) (_ *Imported, err error) {
	opened, err := table.Open(input, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, opened.Close()) }()
	list, err := open(opened, s)
	if err != nil {
		return nil, err
	}
	done := &Imported{Refusals: []RefusedRow{}, Unread: list.unread(list.Columns), OtherBrands: slices.Clone(s.Known), Headed: list.Columns != nil}
	for more := true; more && err == nil; {
		var part []customer.NewOptOut
		var readErr error
		part, more, readErr = done.readPart(list, options.DateOrder)
		added, storeErr := s.Store.ImportOptOuts(ctx, part, s.By)
		done.Add(added)
		err = errors.Join(readErr, storeErr)
	}
	if !done.Took() {
		done.OtherBrands = nil
	}
	return done, err
}

// readPart returns the file's next opt-outs, and notes what was wrong with their rows.
func (r *Imported) readPart(list *file, order table.DateOrder) (part []customer.NewOptOut, more bool, err error) {
	for len(part) < importPart {
		row, err := list.Next()
		if errors.Is(err, io.EOF) {
			return part, false, nil
		} else if err != nil {
			return part, false, err
		}
		numbers, brands, problem := list.read(row)
		if problem != nil {
			if r.Refused++; r.Refused <= maxRefusals {
				r.Refusals = append(r.Refusals, RefusedRow{row.Line, problem.Error()})
			}
		}
		if len(numbers) == 0 {
			continue
		}
		// A date that cannot be read is no reason to go on texting.
		since, slack, readable := readDate(cellOf(row, list.date), order)
		if !readable {
			r.Undated, r.FirstUndated = r.Undated+1, cmp.Or(r.FirstUndated, row.Line)
		}
		for _, number := range numbers {
			part = append(part, customer.NewOptOut{Number: number, Brands: brands, Since: since, Slack: slack})
		}
		r.OtherBrands = slices.DeleteFunc(r.OtherBrands, func(brand string) bool { return len(brands) == 0 || slices.Contains(brands, brand) })
	}
	return part, true, nil
}
