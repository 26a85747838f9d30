// Package jsonl reads notices from JSON Lines of any length, in bounded memory.
package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

// MaxBatch is the most lines that one batch holds.
const MaxBatch = 1000

// Line is one line that is not blank.
type Line struct {
	// Number counts from 1, as an editor does.
	Number int
	// Offer's refusal, if it has one, also names what is likely wrong with the file.
	intake.Offer
}

// Batches calls take with the lines in order. A batch holds what has arrived, so a line from a slow
// pipe waits for no other. If input fails, the whole lines before that are still taken.
// After an early return, one read of input may still be under way.
func Batches(ctx context.Context, input io.Reader, take func([]Line) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines, finished := make(chan Line, MaxBatch), make(chan error, 1)
	go func() {
		defer close(lines)
		finished <- read(ctx, input, lines)
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case first, more := <-lines:
			if !more {
				return <-finished
			}
			batch := []Line{first}
			for len(batch) < MaxBatch && len(lines) > 0 {
				batch = append(batch, <-lines)
			}
			if err := take(batch); err != nil {
				return err
			}
		}
	}
}

func read(ctx context.Context, input io.Reader, lines chan<- Line) error {
	reader := bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), notice.MaxJSONBytes+len("\r\n"))
	for number, first := 1, true; ; number++ {
		text, err := reader.ReadSlice('\n')
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
		if first && len(text) > 0 {
			if err := wrongFormat(text); err != nil {
				return err
			}
			first = false
		}
		line := parse(number, text)
		for errors.Is(err, bufio.ErrBufferFull) {
			line.Offer = intake.Offer{Refusal: &notice.FieldError{Problem: "is longer than the 32 KiB that a notice may take; write one notice to a line"}}
			_, err = reader.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("read line %d: %w", number, err)
		}
		if len(text) > 0 || line.Refusal != nil {
			select {
			case lines <- line:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err != nil {
			return nil //nolint:nilerr // It is the end of the input.
		}
	}
}

func parse(number int, text []byte) Line {
	line := Line{Number: number}
	if len(text) == 0 {
		return line
	}
	if line.Offer = intake.Read(text); line.Refusal != nil {
		line.Refusal.Problem += hint(text)
	}
	return line
}
