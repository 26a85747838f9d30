// Package table reads CSV as spreadsheets and warehouse systems save it, in bounded memory.
// It finds the header and the separator, and names a row that it cannot trust instead of guessing.
package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxTitleLines is how many lines that are not blank may stand above the header.
const MaxTitleLines = 30

// separators are tried in this order.
var separators = []rune{',', ';', '\t', '|'}

// ErrWorkbook is for a spreadsheet's own file, which is not text.
var ErrWorkbook = errors.New(`the file is a workbook or an archive, not text; save it as "CSV UTF-8"`)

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

	records records
	// width is how many cells the header or the first row was written with, the empty ones at the end too.
	width   int
	started bool
}

// NewReader reads input as far as its header: the first row that isHeader accepts, given the Name of each cell.
// What stands above that is a title, and is skipped.
func NewReader(input io.Reader, isHeader func(names []string) bool) (*Reader, error) {
	r := &Reader{records: records{lines: newLines(input)}}
	var above []line
	for len(above) <= MaxTitleLines {
		first, err := r.records.lines.nextFilled()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if first.number == 1 && isWorkbook(first.text) {
			return nil, ErrWorkbook
		}
		if first.number == 1 && unmarkedUTF16.MatchString(first.text) {
			return nil, errors.New("the file " + notUTF8)
		}
		if err := r.tryHeader(first, isHeader); err != nil || r.Columns != nil {
			return r, err
		}
		above = append(above, first)
	}
	r.records.separator = commonSeparator(above)
	r.records.lines.unread(above...)
	return r, nil
}

// tryHeader takes the separator that makes the widest header of the row that starts with that line.
func (r *Reader) tryHeader(first line, isHeader func([]string) bool) error {
	var widest record
	for _, separator := range separators {
		candidate, err := r.records.assemble(first, separator)
		if err != nil {
			return err
		}
		r.records.lines.unread(candidate.further...)
		if names := namesOf(candidate.cells); len(names) > len(r.Columns) && isHeader(names) {
			widest, r.Columns, r.HeaderLine, r.records.separator = candidate, names, first.number, separator
		}
	}
	r.width = len(widest.cells)
	r.records.lines.skip(len(widest.further))
	if slices.ContainsFunc(widest.cells, func(heading string) bool { return !utf8.ValidString(heading) }) {
		return fmt.Errorf("line %d: the header %s", first.number, notUTF8)
	}
	return nil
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

// commonSeparator is for a file with no header: it is the one that the most lines hold.
func commonSeparator(lines []line) rune {
	holding := func(separator rune) (count int) {
		for _, l := range lines {
			if strings.ContainsRune(l.text, separator) {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(separators, func(a, b rune) int { return holding(a) - holding(b) })
}

func isWorkbook(start string) bool {
	return strings.HasPrefix(start, "PK\x03\x04") || strings.HasPrefix(start, "\xd0\xcf\x11\xe0") || strings.HasPrefix(start, "\x1f\x8b")
}

// Without its byte order mark, UTF-16 reads as letters with NULs between.
var unmarkedUTF16 = regexp.MustCompile(`^\x00?(?:[^\x00]\x00){2}`)

const notUTF8 = `is not UTF-8; save the file as "CSV UTF-8"`

// Next returns the next row, or io.EOF. It passes over empty rows, and over the header where it comes again.
func (r *Reader) Next() (Row, error) {
	for {
		read, err := r.records.next()
		if err != nil {
			return Row{}, err
		}
		if read.problem != "" {
			return Row{Line: read.line, Problem: read.problem}, nil
		}
		if slices.ContainsFunc(read.cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
			return Row{Line: read.line, Problem: notUTF8}, nil
		}
		cells := cleaned(read.cells)
		switch count := r.count(cells, len(read.cells)); {
		case len(cells) == 0:
		case r.Columns == nil:
			return Row{Line: read.line, Cells: cells}, nil
		case count > len(r.Columns):
			return Row{Line: read.line, Problem: fmt.Sprintf("has %d cells, and the header has %d; put quotes around a cell that holds %s",
				count, len(r.Columns), separatorNames[r.records.separator])}, nil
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
