package noticefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// readLines reads JSON Lines.
func readLines(input io.Reader, told bool, emit emit) error {
	reader := bufio.NewReaderSize(input, notice.MaxJSONBytes+len("\r\n"))
	for number := 1; ; number++ {
		text, err := reader.ReadSlice('\n')
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
		entry := Entry{Place: Place{Line: number}}
		if len(text) > 0 {
			entry.Offer = parse(text, told)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			entry.Offer = refused("", "", "is longer than the 32 KiB that a notice may take; write one notice to a line")
			_, err = reader.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("read line %d: %w", number, err)
		}
		if len(text) > 0 || entry.Refusal != nil {
			if err := emit(entry); err != nil {
				return err
			}
		}
		if err != nil {
			return nil //nolint:nilerr // It is the end of the input.
		}
	}
}

func parse(text []byte, told bool) intake.Offer {
	read := intake.Read
	if told {
		read = intake.ReadAsTold
	}
	offer := read(text)
	if offer.Refusal != nil {
		// A refusal may be shared, so the hint goes on a copy.
		offer.Refusal = &notice.FieldError{Field: offer.Refusal.Field, Problem: offer.Refusal.Problem + hint(text)}
	}
	return offer
}

var neighbours = regexp.MustCompile(`\}[\s,]*\{`)

// hint names the likely cause of a line that is not JSON.
func hint(line []byte) string {
	switch {
	case !utf8.Valid(line), bytes.IndexByte(line, 0) >= 0:
		return " (save the file as UTF-8, or " + table.EncodingAdvice + ")"
	case json.Valid(line):
		return ""
	case line[0] != '{' && bytes.ContainsAny(line, ",;\t"):
		return " (it looks like CSV, or a part of pretty-printed JSON; write one object to a line)"
	case neighbours.Match(line):
		return " (write one notice to a line, and end lines with LF or CRLF)"
	case bytes.HasSuffix(line, []byte("},")):
		return " (JSON Lines has no comma between notices)"
	}
	return ""
}
