package bird

import (
	"cmp"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
	"github.com/sendonce/sendonce/notice"
)

type tag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// keyTag holds a digest because a key can be longer than a tag's 64 characters.
// Bird stores it, so it may never change.
func keyTag(key string) tag { return tag{Name: "sendonce", Value: digest(key)} }

// outcome is the part of a message that makes a receipt.
type outcome struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	LastError struct {
		Code string `json:"code"`
	} `json:"last_error"`
}

// record is a message in Bird's log.
type record struct {
	outcome
	Direction string    `json:"direction"`
	To        string    `json:"to"`
	Tags      []tag     `json:"tags"`
	CreatedAt time.Time `json:"created_at"`
}

// failedStatuses are the statuses of a message that did not arrive.
var failedStatuses = map[string]string{
	"undelivered": "it did not reach the phone",
	"failed":      "it could not be delivered",
	"rejected":    "Bird refused it before it reached the carrier",
	"canceled":    "it was canceled at Bird",
	"expired":     "no delivery was confirmed before it expired",
}

// deliveryCodes put last_error.code in our words, because Bird's may quote the number.
var deliveryCodes = map[string]string{
	"invalid_destination":  "the number is unknown or out of service",
	"unreachable":          "the phone is off or out of reach",
	"blocked_by_carrier":   "the carrier filtered it",
	"blocked_by_recipient": "the recipient blocks these messages",
	"landline_unreachable": "the number is a landline",
	"content_rejected":     "the carrier refused the text",
	"sender_unregistered":  "the sender is not registered",
	"recipient_opted_out":  "the recipient replied STOP",
	"provider_unavailable": "the route to the carrier was down",
	"insufficient_balance": "the Bird balance is too low",
}

// receipt takes a status that we do not know as proof that the message exists.
func (o outcome) receipt() gateway.Receipt {
	receipt := gateway.Receipt{MessageID: o.ID, State: notice.Accepted}
	if o.Status == "delivered" {
		receipt.State = notice.Delivered
	} else if words, failed := failedStatuses[o.Status]; failed {
		receipt.State, receipt.OptedOut = notice.Undelivered, o.LastError.Code == "recipient_opted_out"
		receipt.Detail = cmp.Or(deliveryCodes[o.LastError.Code], words) + " (Bird " + cmp.Or(slug(o.LastError.Code), o.Status) + ")"
	}
	return receipt
}

func (r record) inbound() bool { return r.Direction == "inbound" }

func (r record) logged() (gateway.Logged, error) {
	if !isID(r.ID) || r.CreatedAt.IsZero() {
		return gateway.Logged{}, unreadable()
	}
	receipt := r.receipt()
	receipt.LookedUp = true
	return gateway.Logged{
		Receipt:   receipt,
		To:        r.To,
		CreatedAt: r.CreatedAt,
		Matches:   func(key, _ string) bool { return slices.Contains(r.Tags, keyTag(key)) },
	}, nil
}

func isID(s string) bool { return adapter.IsToken(s, "_-") }
