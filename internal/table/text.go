package table

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// separators are tried in this order.
var separators = []rune{',', ';', '\t', '|'}

// Without its byte order mark, UTF-16 reads as letters with NULs between.
var unmarkedUTF16 = regexp.MustCompile(`^\x00?(?:[^\x00]\x00){2}`)

// textRows finds the header and the separator of CSV.
func textRows(input io.Reader, isHeader func([]string) bool) (*Reader, error) {
	text := &records{lines: newLines(input)}
	r := &Reader{source: text}
	var above []line
	for len(above) <= MaxTitleLines {
		first, err := text.lines.nextFilled()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if first.number == 1 && unmarkedUTF16.MatchString(first.text) {
			return nil, errors.New("the file is not UTF-8; name its encoding, as in --encoding utf-16le")
		}
		if err := r.tryHeader(text, first, isHeader); err != nil || r.Columns != nil {
			return r, err
		}
		above = append(above, first)
	}
	text.separator = commonSeparator(above)
	text.lines.unread(above...)
	return r, nil
}

// tryHeader takes the separator that makes the widest header of the row that starts with that line.
func (r *Reader) tryHeader(text *records, first line, isHeader func([]string) bool) error {
	var widest record
	for _, separator := range separators {
		candidate, err := text.assemble(first, separator)
		if err != nil {
			return err
		}
		text.lines.unread(candidate.further...)
		if names := namesOf(candidate.cells); len(names) > len(r.Columns) && isHeader(names) {
			widest, r.Columns, r.HeaderLine, r.separator = candidate, names, first.number, separator
		}
	}
	r.width, text.separator = len(widest.cells), r.separator
	text.lines.skip(len(widest.further))
	return nil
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
