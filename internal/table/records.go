package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// maxRowLines bounds the search for the end of a quoted cell.
const maxRowLines = 100

// record is a row as it was written.
type record struct {
	line    int
	cells   []string
	problem string
	// further holds the lines after the first that it took.
	further []line
}

// records hands encoding/csv one row at a time. Given the whole file, it would let a quote that
// is never closed swallow the rows below, and so put other customers' numbers into a text.
type records struct {
	lines     *lines
	separator rune
	buffer    *bufio.Reader
}

func (r *records) next() (record, error) {
	first, err := r.lines.nextFilled()
	if err != nil {
		return record{}, err
	}
	return r.assemble(first, r.separator)
}

// assemble reads on from the first line while a quoted cell is open. A row with a problem takes only that line.
func (r *records) assemble(first line, separator rune) (record, error) {
	if len(first.text) > maxRowBytes {
		return record{line: first.number, problem: "is longer than the 64 KiB that a row may take"}, nil
	}
	text := first.text
	cells, open := r.splitLoosely(text, separator)
	if !open {
		return record{line: first.number, cells: cells}, nil
	}
	var further []line
	for open && len(further) < maxRowLines && len(text) <= maxRowBytes {
		next, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return record{}, err
		}
		further, text = append(further, next), text+"\n"+next.text
		if strings.Contains(next.text, `"`) {
			_, open = r.splitLoosely(text, separator)
		}
	}
	// Only a row that is well formed may span lines.
	if cells, err := r.split(strings.TrimRight(text, " "), separator, false); err == nil && !open && len(text) <= maxRowBytes {
		return record{line: first.number, cells: cells, further: further}, nil
	}
	r.lines.unread(further...)
	return record{line: first.number, problem: `has a cell that starts with a quote and does not end with one; inside quotes, write a quote as ""`}, nil
}

// splitLoosely allows a quote inside a cell, as in 12" pan. It also reports whether a quoted cell is still open.
func (r *records) splitLoosely(text string, separator rune) (cells []string, open bool) {
	// A marker is added on a line of its own. It ends up in the last cell only if that cell's quote is still open.
	const beyond = "\n\x00beyond"
	cells, _ = r.split(strings.TrimRight(text, " ")+beyond, separator, true) // With lazy quotes no text is malformed.
	return cells, len(cells) > 0 && strings.HasSuffix(cells[len(cells)-1], beyond)
}

func (r *records) split(text string, separator rune, lazyQuotes bool) ([]string, error) {
	if r.buffer == nil {
		r.buffer = bufio.NewReader(nil)
	}
	r.buffer.Reset(strings.NewReader(text))
	reader := csv.NewReader(r.buffer)
	// Between tabs, trimming would drop the empty cells.
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazyQuotes, separator != '\t'
	return reader.Read()
}
