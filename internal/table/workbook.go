package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxUnpacked bounds the disk and the memory that a small archive can take.
	maxUnpacked = 512 << 20
	// maxInMemory is the largest part that the library may hold. Read into memory, shared strings take many times their size.
	maxInMemory = 1 << 20
	saveAdvice  = `save it as .xlsx with no password, or as "CSV UTF-8"`
)

var errTooLarge = errors.New(`the workbook takes more than 512 MiB unpacked; save it as "CSV UTF-8", which has no limit`)

// workbook is an .xlsx file. The library unpacks a large sheet to a temporary file, and streams it from there.
type workbook struct {
	packed []byte
	// named is the sheet that was asked for, if any.
	named  string
	file   *excelize.File
	opened []*excelize.Rows
}

func readWorkbook(input io.Reader, sheet string) (*workbook, error) {
	packed, err := io.ReadAll(io.LimitReader(input, maxUnpacked+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the workbook: %w", err)
	case len(packed) > maxUnpacked:
		return nil, errTooLarge
	}
	return &workbook{packed: packed, named: sheet}, nil
}

func (w *workbook) rows(isHeader func([]string) bool) (*Reader, error) {
	if err := w.unpack(); errors.Is(err, errTooLarge) || errors.Is(err, errUncalculated) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("the file is damaged, or is no Excel workbook (%w); %s", err, saveAdvice)
	}
	chosen, err := w.choose()
	if err != nil {
		return nil, err
	}
	return chosen.reader(isHeader), nil
}

func (w *workbook) unpack() (err error) {
	if err := checkArchive(w.packed); err != nil {
		return err
	}
	w.file, err = excelize.OpenReader(bytes.NewReader(w.packed), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxInMemory, ShortDatePattern: datePattern})
	if err != nil {
		return err
	}
	if w.file.SheetCount == 0 {
		return errors.New("it has no sheet")
	}
	plainFormats(w.file)
	return nil
}

// choose returns the sheet that was named, or else the only visible one that holds rows.
func (w *workbook) choose() (*sheet, error) {
	names := w.file.GetSheetList()
	if w.named != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(w.named)) }); i >= 0 {
			return w.sheet(names[i])
		}
		return nil, fmt.Errorf("the workbook has no sheet %q; it has %s", w.named, quoted(names))
	}
	var filled []string
	var chosen *sheet
	for _, name := range names {
		if visible, err := w.file.GetSheetVisible(name); err != nil {
			return nil, err
		} else if !visible {
			continue
		}
		one, err := w.sheet(name)
		if err != nil {
			return nil, err
		}
		if len(one.top) > 0 {
			filled, chosen = append(filled, name), one
		}
	}
	switch len(filled) {
	case 0:
		return nil, errors.New("the workbook is empty")
	case 1:
		return chosen, nil
	}
	return nil, errors.New("several sheets of the workbook hold rows; choose one with --sheet: " + quoted(filled))
}

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// stream starts at the top of a sheet.
func (w *workbook) stream(name string) (*excelize.Rows, error) {
	rows, err := w.file.Rows(name)
	if err == nil {
		w.opened = append(w.opened, rows)
	}
	return rows, err
}

func (w *workbook) close() (err error) {
	for _, rows := range w.opened {
		err = errors.Join(err, rows.Close())
	}
	if w.file != nil {
		err = errors.Join(err, w.file.Close())
	}
	return err
}
