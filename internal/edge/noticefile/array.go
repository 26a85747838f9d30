package noticefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxItemBytes is far more than a notice may take, so that a long one is refused alone.
const maxItemBytes = 4 << 20

// readArray reads a JSON array. After a mistake of syntax nothing shows where the next notice starts, so it stops there.
func readArray(input io.Reader, told bool, emit emit) error {
	text := &lineCounter{input: input, line: 1}
	decoder := json.NewDecoder(text)
	place := Place{Line: 1}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var item json.RawMessage
		if err = decoder.Decode(&item); err == nil {
			place = Place{Line: text.lineAt(decoder.InputOffset() - int64(len(item))), Item: place.Item + 1}
			if err := emit(Entry{Place: place, Offer: parse(item, told)}); err != nil {
				return err
			}
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON array has no closing ], so the file may have been cut short")
	}
	if err != nil {
		return fmt.Errorf("item %d of the JSON array cannot be read: %w", place.Item+1, err)
	}
	end := text.lineAt(decoder.InputOffset())
	_, err = decoder.Token()
	if _, malformed := errors.AsType[*json.SyntaxError](err); err == nil || malformed {
		return fmt.Errorf("more follows the JSON array that ends on line %d; put all the notices in one array", end)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// lineCounter keeps what has been read of the input until it is asked for a later line.
type lineCounter struct {
	input     io.Reader
	uncounted bytes.Buffer
	// offset is where uncounted starts in the input, and line is the number of the line there.
	offset int64
	line   int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.uncounted.Len() > maxItemBytes {
		return 0, errors.New("it is far longer than the 32 KiB that a notice may take")
	}
	n, err := c.input.Read(p)
	c.uncounted.Write(p[:n])
	return n, err
}

func (c *lineCounter) lineAt(offset int64) int {
	c.line += bytes.Count(c.uncounted.Next(int(offset-c.offset)), []byte("\n"))
	c.offset = offset
	return c.line
}
