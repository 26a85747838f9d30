package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Source says where a receipt came from, in words for the history.
type Source string

// The sources of receipts.
const (
	FromReply    Source = "the gateway's reply"
	FromCallback Source = "a status callback"
	FromLookup   Source = "a lookup"
	FromPoll     Source = "a status poll"
	FromAudit    Source = "an audit"
	FromOperator Source = "the operator's word"
)

// Why a receipt was not adopted. The last two wrap the first.
var (
	ErrBadReceipt    = errors.New("the receipt does not fit")
	ErrSecondMessage = fmt.Errorf("%w: the notice already has another message id", ErrBadReceipt)
	ErrMessageTaken  = fmt.Errorf("%w: that message id belongs to another notice", ErrBadReceipt)
)

// Evidence is a receipt and how it was come by.
type Evidence struct {
	Receipt gateway.Receipt
	Source  Source
	By      string
	// Doubt is, for a receipt that was looked up, the doubt that was read before the lookup.
	// Once that has ended, the message found may be a twin's.
	Doubt AttemptID
}

// maxPolls bounds the status polls of one message. Each waits four times as long as
// the last, so at the default interval they span a minute to 17 hours.
const maxPolls = 6

const maxMessageID = 255

var receiptRank = map[notice.State]int{notice.Accepted: 1, notice.Undelivered: 2, notice.Delivered: 3}

// Adopt takes a receipt. They come in any order and repeat, so state only moves forward.
func (e *Entry) Adopt(evidence Evidence) error {
	receipt := evidence.Receipt
	switch {
	case receipt.MessageID == "" || len(receipt.MessageID) > maxMessageID || !storable(receipt.MessageID) || receiptRank[receipt.State] == 0:
		return fmt.Errorf("%w: it has no usable message id or state", ErrBadReceipt)
	case evidence.Doubt != 0 && !slices.Contains(e.doubts, evidence.Doubt):
		return nil
	case e.MessageID != "" && e.MessageID != receipt.MessageID:
		return ErrSecondMessage
	case receiptRank[receipt.State] <= receiptRank[e.State]:
		return nil
	}
	note, cause := "Accepted", ""
	switch e.MessageID = receipt.MessageID; receipt.State {
	case notice.Accepted:
		e.become(notice.Accepted, "", "")
		e.dueAt = e.Clock().Add(e.pollDelay())
	case notice.Delivered:
		e.become(notice.Delivered, "", "")
		note = "Delivered"
	default:
		e.become(notice.Undelivered, "", receipt.Detail)
		if receipt.OptedOut {
			e.Reason = notice.OptedOut
		}
		note, cause = "Undelivered", ": "+receipt.Detail
	}
	e.note(evidence.By, note+", by "+string(evidence.Source)+cause+".")
	return nil
}

// Polled schedules the next status poll of a notice that is still only accepted.
func (e *Entry) Polled() {
	if e.State != notice.Accepted {
		return
	}
	e.tries++
	e.dueAt, e.changed = time.Time{}, true
	if e.tries < maxPolls {
		e.dueAt = e.Clock().Add(e.pollDelay())
	}
}

func (e *Entry) pollDelay() time.Duration { return e.timing.ReconcileEvery << (2 * (e.tries + 1)) }

// Adopt stores a receipt for the notice that was read.
func (l *Ledger) Adopt(ctx context.Context, read *Entry, evidence Evidence) (*Entry, error) {
	return l.ChangeFrom(ctx, read, func(e *Entry) error {
		hadMessage := e.MessageID != ""
		if err := e.Adopt(evidence); err != nil {
			return err
		}
		// The resend is stopped first: a crash between the two writes then costs a receipt, not a second text.
		if e.ResentAs != "" && e.changed && (!hadMessage || e.State == notice.Delivered) {
			return l.stopResends(ctx, e)
		}
		return nil
	})
}

func (l *Ledger) stopResends(ctx context.Context, first *Entry) error {
	// A receipt that is about to be refused must stop nothing.
	owners, err := l.Owners(ctx, []string{first.MessageID})
	if err != nil {
		return err
	}
	if owner, owned := owners[first.MessageID]; owned && owner != first.ID {
		return ErrMessageTaken
	}
	for id := first.ResentAs; id != ""; {
		resend, err := l.Change(ctx, id, func(e *Entry) error {
			e.Stop(notice.Canceled, "a late receipt showed that the first text did go out", "")
			return nil
		})
		if err != nil {
			return err
		}
		id = resend.ResentAs
	}
	return nil
}
