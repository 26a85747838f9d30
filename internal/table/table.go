// Package table reads CSV and Excel workbooks as spreadsheets and warehouse systems save them, in bounded memory.
// It finds the header and the separator, and names a row that it cannot trust instead of guessing.
package table

import (
	"fmt"
	"slices"
	"strings"
)

// MaxTitleLines is how many lines that are not blank may stand above the header.
const MaxTitleLines = 30

// Row is a row that is not empty.
type Row struct {
	// Line is where the row starts. It counts from 1, as an editor does.
	Line int
	// Cells have no space around them. Under a header there is one for each column.
	Cells []string
	// Problem, if it is set, says why the row cannot be read. The row then has no cells.
	Problem string
}

// Reader reads the rows below a header.
type Reader struct {
	// Columns holds the Name of each heading. It is nil if the file has no header, and then every line is a row.
	Columns []string
	// HeaderLine is where the header starts, or zero.
	HeaderLine int

	source interface{ next() (record, error) }
	// separator is zero for a workbook.
	separator rune
	// width is how many cells the header or the first row was written with, the empty ones at the end too.
	width   int
	started bool
}

// namesOf leaves out the empty headings at the end, which a separator after the last one makes.
func namesOf(headings []string) []string {
	names := make([]string, len(headings))
	for i, heading := range headings {
		names[i] = Name(heading)
	}
	for len(names) > 0 && strings.TrimSpace(headings[len(names)-1]) == "" {
		names = names[:len(names)-1]
	}
	return names
}

// Next returns the next row, or io.EOF. It passes over empty rows, and over the header where it comes again.
func (r *Reader) Next() (Row, error) {
	for {
		read, err := r.source.next()
		if err != nil {
			return Row{}, err
		}
		if read.problem != "" {
			return Row{Line: read.line, Problem: read.problem}, nil
		}
		cells := cleaned(read.cells)
		switch count := r.count(cells, len(read.cells)); {
		case !slices.ContainsFunc(cells, func(cell string) bool { return Value(cell) != "" }):
		case r.Columns == nil:
			return Row{Line: read.line, Cells: cells}, nil
		case count > len(r.Columns):
			return Row{Line: read.line, Problem: fmt.Sprintf("has %d cells, and the header has %d; put quotes around a cell that holds %s",
				count, len(r.Columns), separatorNames[r.separator])}, nil
		case !slices.EqualFunc(cells, r.Columns, func(cell, column string) bool { return Name(cell) == column }):
			// Some programs leave out the empty cells at the end of a row.
			return Row{Line: read.line, Cells: append(cells, make([]string, len(r.Columns)-len(cells))...)}, nil
		}
	}
}

// count returns how many cells a row has, given the filled ones and the number written. Some programs end each row
// with a separator, so the first row shows how many to expect. In a wider one, a stray separator may have pushed
// a cell into the last column, which was empty.
func (r *Reader) count(filled []string, written int) int {
	if !r.started && len(filled) > 0 && len(filled) <= len(r.Columns) {
		r.started, r.width = true, max(r.width, written)
	}
	if len(filled) == len(r.Columns) && written > r.width {
		return written
	}
	return len(filled)
}

var separatorNames = map[rune]string{',': "a comma", ';': "a semicolon", '\t': "a tab", '|': "a |"}
