package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxRowBytes is twice what a notice may take.
const maxRowBytes = 64 << 10

type line struct {
	number int
	// text is cut just past maxRowBytes.
	text string
}

// lines ends a line at LF, CRLF or CR, and takes back those that were read too soon.
type lines struct {
	input   *bufio.Reader
	count   int
	afterCR bool
	again   []line
}

func newLines(input io.Reader) *lines {
	return &lines{input: bufio.NewReader(input)}
}

func (l *lines) unread(back ...line) { l.again = slices.Concat(back, l.again) }

// skip drops that many of the lines that were taken back.
func (l *lines) skip(count int) { l.again = l.again[count:] }

func (l *lines) next() (line, error) {
	if len(l.again) > 0 {
		defer l.skip(1)
		return l.again[0], nil
	}
	var text strings.Builder
	for {
		b, err := l.input.ReadByte()
		afterCR := l.afterCR
		switch l.afterCR = b == '\r'; {
		case err != nil && !errors.Is(err, io.EOF):
			return line{}, fmt.Errorf("read line %d: %w", l.count+1, err)
		case err != nil && text.Len() == 0:
			return line{}, io.EOF
		case b == '\n' && afterCR:
		case err != nil, b == '\n', b == '\r':
			l.count++
			// Files that were joined have a byte order mark each.
			return line{l.count, strings.TrimPrefix(text.String(), "\ufeff")}, nil
		case text.Len() <= maxRowBytes:
			text.WriteByte(b)
		}
	}
}

// nextFilled passes over blank lines, and the line with which Excel is told the separator.
func (l *lines) nextFilled() (line, error) {
	for {
		next, err := l.next()
		namesSeparator := next.number == 1 && len(next.text) == len("sep=,") && strings.EqualFold(next.text[:4], "sep=")
		if err != nil || len(next.text) > maxRowBytes || strings.TrimSpace(next.text) != "" && !namesSeparator {
			return next, err
		}
	}
}
