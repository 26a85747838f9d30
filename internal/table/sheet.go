package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheet gives a worksheet's rows as records. A row's number is its line.
type sheet struct {
	book *workbook
	name string
	// top holds the rows that were read to look for the header.
	top       []record
	formatted cursor
	// stored reads the raw values. It is moved on only when formatted gives a number that the library has rounded.
	stored cursor
	// width is the header's, or zero.
	width int
}

type cursor struct {
	*excelize.Rows
	line int
}

func (w *workbook) sheet(name string) (s *sheet, err error) {
	s = &sheet{book: w, name: name}
	if s.formatted.Rows, err = w.stream(name); err != nil {
		return nil, err
	}
	for len(s.top) <= MaxTitleLines {
		row, err := s.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		s.top = append(s.top, row)
	}
	return s, nil
}

func (s *sheet) reader(isHeader func([]string) bool) *Reader {
	r := &Reader{source: s}
	if i := slices.IndexFunc(s.top, func(row record) bool { return isHeader(namesOf(row.cells)) }); i >= 0 {
		r.Columns, r.HeaderLine = namesOf(s.top[i].cells), s.top[i].line
		r.width, s.width, s.top = len(r.Columns), len(r.Columns), s.top[i+1:]
	}
	return r
}

func (s *sheet) next() (row record, err error) {
	if len(s.top) > 0 {
		row, s.top = s.top[0], s.top[1:]
	} else {
		row, err = s.read()
	}
	// No cell can slip into another column, so what stands beyond the header is a note in the margin.
	if s.width > 0 && len(row.cells) > s.width {
		row.cells = row.cells[:s.width]
	}
	return row, err
}

// read passes over blank rows.
func (s *sheet) read() (record, error) {
	for s.formatted.Next() {
		s.formatted.line++
		cells, err := s.formatted.Columns()
		if err == nil {
			err = s.restore(cells)
		}
		if err != nil {
			return record{}, fmt.Errorf("read row %d: %w", s.formatted.line, err)
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			return record{line: s.formatted.line, cells: cells}, nil
		}
	}
	return record{}, cmp.Or(s.formatted.Error(), io.EOF)
}

var onlyDigits = regexp.MustCompile(`^\d+$`)

// restore takes the mark off each date, and gives a long number the digits that the workbook has.
func (s *sheet) restore(cells []string) (err error) {
	var stored []string
	for i, cell := range cells {
		if date, marked := strings.CutPrefix(cell, dateMark); marked {
			cells[i] = strings.TrimSuffix(date, " 00:00:00")
		} else if scientific.MatchString(cell) {
			if stored == nil {
				if stored, err = s.storedRow(); err != nil {
					return err
				}
			}
			if i < len(stored) && onlyDigits.MatchString(stored[i]) {
				cells[i] = stored[i]
			}
		}
	}
	return nil
}

func (s *sheet) storedRow() (cells []string, err error) {
	if s.stored.Rows == nil {
		if s.stored.Rows, err = s.book.stream(s.name); err != nil {
			return nil, err
		}
	}
	for s.stored.line < s.formatted.line && s.stored.Next() {
		s.stored.line++
	}
	return s.stored.Columns(excelize.Options{RawCellValue: true})
}

// The library streams each cell as text in the cell's format, and does not tell its type.
// So every date is given the format shortDate, which it writes by datePattern.
const (
	shortDate   = 14
	dateMark    = "\ue000"
	datePattern = `"` + dateMark + `"yyyy-mm-dd hh:mm:ss`
)

// noFormat leaves a number as it is. Even the format General would round it.
const noFormat = -1

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	zeroPadding    = regexp.MustCompile(`^00+$`)
)

// plainFormats keeps how a cell looks from changing what it says. Only times of day and leading zeros stay as they are shown.
func plainFormats(file *excelize.File) {
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return
	}
	custom := map[int]string{}
	if file.Styles.NumFmts != nil {
		for _, format := range file.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = strings.ToLower(formatLiterals.ReplaceAllString(format.FormatCode, ""))
			// A workbook may give its own meaning to a built-in format.
			if format.NumFmtID == shortDate {
				format.FormatCode = datePattern
			}
		}
	}
	for i := range file.Styles.CellXfs.Xf {
		style := &file.Styles.CellXfs.Xf[i]
		id := *cmp.Or(style.NumFmtID, new(noFormat))
		switch code, own := custom[id]; {
		case strings.ContainsAny(code, "yd"), !own && slices.Contains(builtInDates, id):
			style.NumFmtID = new(shortDate)
		case strings.Contains(code, ":"), zeroPadding.MatchString(code), !own && slices.Contains(builtInTimes, id):
		default:
			style.NumFmtID = new(noFormat)
		}
	}
}

// These are the ids of the built-in formats in ECMA-376. The dates from 27 on are East Asian.
var (
	builtInDates = []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58}
	builtInTimes = []int{18, 19, 20, 21, 45, 46, 47}
)
