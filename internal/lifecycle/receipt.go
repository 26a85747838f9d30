package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Source says where a receipt came from, in words for the history.
type Source string

// The sources of receipts.
const (
	FromReply    Source = "the gateway's reply"
	FromMail     Source = "the mail server's reply"
	FromCallback Source = "a status callback"
	FromLookup   Source = "a lookup"
	FromPoll     Source = "a status poll"
	FromGap      Source = "a lookup of what the database had forgotten"
	FromAudit    Source = "an audit"
	FromOperator Source = "the operator's word"
	FromForce    Source = "the operator's word, forced past the check of the gateway's log"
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

const maxMessageID = 255

var receiptStates = []notice.State{notice.Accepted, notice.Undelivered, notice.Delivered}

// Adopt takes a receipt. They come in any order and repeat, so state only moves forward.
func (e *Entry) Adopt(evidence Evidence) error {
	receipt := evidence.Receipt
	switch {
	case !usable(receipt.MessageID) || !slices.Contains(receiptStates, receipt.State):
		return fmt.Errorf("%w: it has no usable message id or state", ErrBadReceipt)
	case !e.Traits().HasLog && slices.Contains(gatewaySources, evidence.Source):
		// After a restore, this mail can have the id of a text that the ledger has forgotten, and so get that text's receipt.
		return fmt.Errorf("%w: it is a text's, and the notice is a mail", ErrBadReceipt)
	case evidence.Doubt != 0 && !slices.Contains(e.Doubts, evidence.Doubt):
		return nil
	case e.MessageID != "" && e.MessageID != receipt.MessageID:
		return ErrSecondMessage
	}
	if e.takeCost(receipt); !MayFollow(e.State, receipt.State) {
		return nil
	}
	e.Unwanted = e.Unwanted || e.Reason == notice.Canceled && !e.Superseded
	if e.State == notice.NotSent {
		e.Unsaved.Incident = Overturned
	} else if e.State == notice.Undelivered && e.ResentAs != "" {
		e.Unsaved.Incident = LateDelivery
	}
	e.Unsaved.Remembered = e.Unsure() && (e.State == notice.Pending || e.OnlyGapDoubt())
	if e.Unsaved.Remembered && e.State == notice.Pending {
		e.countPost() // Its count was forgotten with its post.
	}
	if e.MessageID == "" {
		e.measure()
	}
	e.MessageID, e.Superseded = receipt.MessageID, false
	e.weighReceipt(receipt)
	if evidence.Source == FromReply {
		e.Unsaved.AnsweredIn = e.Clock().Sub(e.LastPost)
	}
	by := ", by " + string(evidence.Source)
	switch receipt.State {
	case notice.Accepted:
		e.become(notice.Accepted, "", Cause{})
		e.awaitPolls(evidence.Source)
		e.note(evidence.By, "Accepted"+by+".")
	case notice.Delivered:
		e.become(notice.Delivered, "", Cause{})
		e.awaitPolls(evidence.Source)
		e.note(evidence.By, "Delivered"+by+".")
	default:
		e.become(notice.Undelivered, "", Cause{Detail: receipt.Detail, Code: receipt.Code, Fault: receipt.Fault})
		if receipt.OptedOut {
			e.Reason = notice.OptedOut
		}
		if e.droppedForOurFault() {
			// This process may lack the setting for automatic resends. If so, the reconciler decides.
			e.followUp(Review, 0, 0)
		} else {
			e.awaitPolls(evidence.Source)
		}
		e.note(evidence.By, "Undelivered"+by+": "+receipt.Detail+".")
	}
	return nil
}

func usable(messageID string) bool {
	return messageID != "" && len(messageID) <= maxMessageID && utf8.ValidString(messageID) && !strings.ContainsRune(messageID, 0)
}

// ReviewFailure has the rules decide on an undelivered notice's successor again, under this process's settings.
func (e *Entry) ReviewFailure() {
	if e.State == notice.Undelivered {
		e.endReview()
		e.Unsaved.Reviewed = true
	}
}

// endReview ends an undelivered notice's Review follow-up. Polls take its place if the price is still unknown.
func (e *Entry) endReview() {
	if e.Unsaved.Any = true; e.FollowUp.Task == Review {
		e.awaitPolls("")
	}
}
