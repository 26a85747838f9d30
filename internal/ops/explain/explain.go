// Package explain says what a notice's state means, in sentences for people. It does no I/O,
// and its sentences hold no phone number or text.
package explain

import (
	"regexp"
	"time"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// ForCustomer is what support tells the customer. It claims no more than the ledger knows.
func ForCustomer(r ledger.Record) string {
	switch r.State {
	case notice.Pending:
		return "Your text has not gone out yet. " + waits[r.Reason].customer
	case notice.Sending:
		return "We are trying to send your text now."
	case notice.Unconfirmed:
		return "We don't know yet whether your text went out. We are checking with our provider."
	case notice.Accepted:
		return "Your text is on its way. Your carrier has not confirmed that it arrived."
	case notice.Delivered:
		return "Your text arrived: your carrier confirmed the delivery."
	case notice.Undelivered:
		return "Your text did not arrive" + undeliveredBecause(r.Detail) + "."
	case notice.NotSent:
		return "Your text was not sent" + stops[r.Reason].customer + "."
	}
	return "We don't know yet what became of your text."
}

// Next says what will happen to the notice by itself, or else what an operator can do.
func Next(r ledger.Record) string {
	switch {
	case r.State == notice.Pending && (r.Reason == notice.WaitSendAfter || r.Reason == notice.WaitQuietHours):
		return waits[r.Reason].next + ", at " + r.ReadyAt.UTC().Format(timeLayout) + "."
	case r.State == notice.Pending:
		return waits[r.Reason].next + "."
	case r.State == notice.Sending:
		return "An attempt is under way. If none brings a receipt, the notice becomes unconfirmed and the reconciler looks for one."
	case r.State == notice.Unconfirmed && r.Reason != "":
		return "It will not be posted again, but an earlier post may have gone out. " + reconciling
	case r.State == notice.Unconfirmed:
		return reconciling
	case r.ResentAs != "":
		return "It was resent as " + r.ResentAs + ", which has its own outcome."
	case r.State == notice.Accepted:
		return "Nothing more will be sent. The carrier's report usually follows soon, though some carriers never give one."
	case r.State == notice.Delivered:
		return "Nothing more will happen. If the customer cannot find the text, check the number and their blocked or filtered messages."
	case r.To == "":
		return "Nothing more will be sent. Its number and text were erased, so another try needs a new notice."
	case r.State == notice.Undelivered && r.Reason == "":
		return "It will not be tried again. Resend it once the cause is mended."
	}
	return "It will not be sent by itself. " + stops[r.Reason].next
}

const (
	timeLayout  = time.DateOnly + " 15:04 MST"
	reconciling = "The reconciler keeps looking for its receipt, and closes it as not sent only on evidence. " +
		"If you know what happened, resolve it."
)

type phrases struct{ customer, next string }

var waits = map[notice.Reason]phrases{
	"":                    {"It is waiting its turn.", "A worker will send it as soon as one is free"},
	notice.WaitRate:       {"It is waiting its turn.", "It will be sent when its turn comes under SENDONCE_RATE"},
	notice.WaitSendAfter:  {"It is scheduled for later.", "It will be sent when its send_after time comes"},
	notice.WaitQuietHours: {"We don't text during quiet hours, so it will go when they end.", "It will be sent when quiet hours end"},
	notice.WaitTwin:       {"We are first checking whether an identical one reached you.", "It will be sent once the same text to the same number is no longer in doubt"},
	notice.WaitHeld:       {"There is a delay with our provider.", "It will be sent when the gateway takes messages again, unless it expires first"},
	notice.WaitPaused:     {"We have paused our texts for now.", "It will be sent after `sendonce resume`, unless it expires first"},
}

var stops = map[notice.Reason]phrases{
	notice.Rejected: {", because our provider refused the number or the message", "A resend has the same number and text, so a corrected one needs a new notice."},
	notice.OptedOut: {", because this number has opted out of our texts", "The customer must opt in again, usually by replying START, before a resend can work."},
	notice.Blocked:  {", because we don't send texts to this number", "Allow the number in SENDONCE_COUNTRIES or SENDONCE_ONLY_TO, then resend it."},
	notice.Expired:  {", because it was out of date before we could send it", "Resend it if it is still worth telling."},
	notice.Canceled: {", because we canceled it", "Resend it if it should go after all."},
	notice.Absent:   {", because it was lost on its way to our provider", "The gateway has no message for it, so resend it if the customer still needs it."},
}

var (
	// A gateway's detail ends with its code in brackets, which means nothing to a customer.
	code = regexp.MustCompile(`\s*\([^()]*\)$`)
	// Only a cause on the customer's side is theirs to hear. The others are about the shop's account.
	customerSide = regexp.MustCompile(`^(the (phone|number|recipient|carrier's network|carrier filtered) |it was filtered)`)
)

func undeliveredBecause(detail string) string {
	if !customerSide.MatchString(detail) {
		return ", because our provider could not deliver it"
	}
	return ", because " + code.ReplaceAllString(detail, "")
}
