// Package noticefile reads notices from CSV, an Excel workbook, a JSON array or JSON Lines of any length, in bounded memory.
package noticefile

import (
	"context"
	"errors"
	"io"
	"strconv"
	"sync/atomic"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// MaxBatch is the most entries that one batch holds.
const MaxBatch = 1000

// Place is where a notice stands in its file.
type Place struct {
	// Line counts from 1, as an editor does.
	Line int `json:"line"`
	// Item counts a JSON array's notices from 1, because they may all be on one line.
	Item int `json:"item,omitempty"`
}

func (p Place) String() string {
	if p.Item == 0 {
		return "line " + strconv.Itoa(p.Line)
	}
	return "line " + strconv.Itoa(p.Line) + ", item " + strconv.Itoa(p.Item)
}

// Entry is one row, item or line that is not blank.
type Entry struct {
	Place
	// Offer's refusal, if it has one, also names what is likely wrong with the file.
	intake.Offer
	// FurtherItem is set for a row that only adds an item to the one above. It has no offer.
	FurtherItem bool
	// Notes say what was not used, each at the first row that it concerns.
	Notes []string
}

// Options add to a table what the system that saved it left out. JSON is refused with Headings, or any of Defaults but AlreadyTold.
type Options struct {
	// Defaults fills in the fields that a row leaves empty. Its Data is merged with the row's, and the row's values win.
	Defaults notice.Notice
	// Headings gives, for the table.Name of a field or of a value of the data, the heading of the column that holds it.
	Headings map[string]string
	File     table.Options
}

// emit hands on one entry. Its error ends the reading.
type emit func(Entry) error

// Batches calls take with the entries in order. A batch holds what has arrived, so a line from a slow
// pipe waits for no other. If input fails, the whole entries before that are still taken.
// After an early return, one read of input may still be under way.
func Batches(ctx context.Context, input io.Reader, options Options, take func([]Entry) error) error {
	ctx, cancel := context.WithCancel(ctx)
	entries, finished := make(chan Entry, MaxBatch), make(chan error, 1)
	var unpacked atomic.Bool
	defer func() {
		cancel()
		// Wait for a workbook's reader, so that its temporary files are removed before the process exits. It cannot block on input.
		for more := unpacked.Load(); more; {
			_, more = <-entries
		}
	}()
	go func() {
		defer close(entries)
		file, err := table.Open(input, options.File)
		if err != nil {
			finished <- err
			return
		}
		unpacked.Store(file.Text == nil)
		err = read(file, options, func(entry Entry) error {
			select {
			case entries <- entry:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		finished <- errors.Join(err, file.Close())
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case first, more := <-entries:
			if !more {
				return <-finished
			}
			batch := []Entry{first}
			for len(batch) < MaxBatch && len(entries) > 0 {
				batch = append(batch, <-entries)
			}
			if err := take(batch); err != nil {
				return err
			}
		}
	}
}

func refused(id, field, problem string) intake.Offer {
	return intake.Offer{Notice: notice.Notice{ID: id}, Refusal: &notice.FieldError{Field: field, Problem: problem}}
}
