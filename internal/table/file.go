package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say what a file cannot say of itself. Nothing guesses them.
type Options struct {
	// Encoding is that of text with no byte order mark. Nil is UTF-8.
	Encoding encoding.Encoding
	// Sheet chooses among a workbook's sheets.
	Sheet     string
	DateOrder DateOrder
}

// EncodingAdvice ends a sentence about bytes that are no letters.
const EncodingAdvice = "name the file's encoding, as in --encoding windows-1252"

// Encoding returns the encoding of that name, as browsers or IANA know it.
func Encoding(name string) (encoding.Encoding, error) {
	// Browsers name some encodings only to refuse them.
	if found, err := htmlindex.Get(name); err == nil && found != encoding.Replacement {
		return found, nil
	}
	if found, err := ianaindex.IANA.Encoding(name); err == nil && found != nil {
		return found, nil
	}
	return nil, errors.New("is not an encoding, such as windows-1252, iso-8859-2, macintosh, cp850, shift_jis or utf-16le")
}

// File is text or an Excel workbook. Its content tells which, because a pipe has no name.
type File struct {
	// Text is in UTF-8, and nil for a workbook. A caller that reads from it before calling Rows must put those bytes back.
	Text io.Reader

	workbook *workbook
}

// Open waits for the first bytes of text, or for the whole of a workbook.
func Open(input io.Reader, options Options) (*File, error) {
	buffered := bufio.NewReader(input)
	start, err := buffered.Peek(4)
	switch start := string(start); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("read the start of the file: %w", err)
	case start == "PK\x03\x04":
		book, err := readWorkbook(buffered, options.Sheet)
		return &File{workbook: book}, err
	case start == "\xd0\xcf\x11\xe0":
		return nil, errors.New("the file is an old .xls workbook, or has a password; " + saveAdvice)
	case strings.HasPrefix(start, "\x1f\x8b"):
		return nil, errors.New("the file is compressed; unpack it first")
	case options.Sheet != "":
		return nil, errors.New("--sheet is for an Excel workbook, and the file is text")
	}
	var decoder transform.Transformer = transform.Nop
	if options.Encoding != nil {
		decoder = options.Encoding.NewDecoder()
	}
	return &File{Text: transform.NewReader(buffered, unicode.BOMOverride(decoder))}, nil
}

// Rows reads as far as the header: the first row that isHeader accepts, given the Name of each cell.
// What stands above that is a title, and is skipped.
func (f *File) Rows(isHeader func(names []string) bool) (*Reader, error) {
	if f.workbook != nil {
		return f.workbook.rows(isHeader)
	}
	return textRows(f.Text, isHeader)
}

// Close removes what was unpacked of a workbook.
func (f *File) Close() error {
	if f.workbook == nil {
		return nil
	}
	return f.workbook.close()
}
