package bird

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// outcome is the part of a message that makes a receipt.
type outcome struct {
	charge
	ID     string `json:"id"`
	Status string `json:"status"`
	// SentAt is zero until Bird hands the message to a carrier.
	SentAt    time.Time `json:"sent_at"`
	LastError struct {
		Code string `json:"code"`
	} `json:"last_error"`
}

// failedStatuses are the statuses of a message that did not arrive, each with what it means when no code says more.
var failedStatuses = map[string]cause{
	"undelivered": {gateway.FaultCarrier, "it did not reach the phone"},
	"failed":      {gateway.FaultGateway, "it could not be delivered"},
	"rejected":    {gateway.FaultGateway, "Bird refused it before it reached the carrier"},
	"canceled":    {gateway.FaultGateway, "it was canceled at Bird"},
	"expired":     {gateway.FaultGateway, "Bird stopped waiting for the carrier's report, so it may have arrived"},
}

// deliveryCodes are the values of last_error.code.
var deliveryCodes = map[string]cause{
	"invalid_destination":  {gateway.FaultRecipient, "the number is unknown or out of service"},
	"unreachable":          {gateway.FaultRecipient, "the phone is off or out of reach"},
	"blocked_by_recipient": {gateway.FaultRecipient, "the recipient blocks these messages"},
	"landline_unreachable": {gateway.FaultRecipient, "the number is a landline"},
	"recipient_opted_out":  {gateway.FaultRecipient, "the recipient replied STOP"},
	"blocked_by_carrier":   {gateway.FaultCarrier, "the carrier filtered it"},
	"content_rejected":     {gateway.FaultCarrier, "the carrier refused the text"},
	"sender_unregistered":  {gateway.FaultCarrier, "the sender is not registered in the recipient's country"},
	"provider_unavailable": {gateway.FaultGateway, "the route to the carrier was down"},
	"insufficient_balance": {gateway.FaultGateway, "the Bird balance is too low"},
}

func (o outcome) receipt() gateway.Receipt { return o.addTo(o.delivery()) }

// delivery takes a status that we do not know as proof that the message exists.
func (o outcome) delivery() gateway.Receipt {
	if o.Status == "delivered" {
		return gateway.Receipt{MessageID: o.ID, State: notice.Delivered}
	}
	byStatus, failed := failedStatuses[o.Status]
	if !failed {
		return gateway.Receipt{MessageID: o.ID, State: notice.Accepted}
	}
	byCode, explained := deliveryCodes[o.LastError.Code]
	why, code := cmp.Or(byCode, byStatus), cmp.Or(slug(o.LastError.Code), o.Status)
	// FaultValidity and FaultSender allow an automatic resend, so they are given only if Bird never passed the message to a carrier.
	switch unsent := o.SentAt.IsZero(); {
	case unsent && o.Status == "expired" && !explained:
		why, code = cause{gateway.FaultValidity, "Bird dropped it, because it expired before Bird passed it to a carrier"}, o.Status
	case unsent && o.Status == "rejected" && code == "insufficient_balance":
		why.fault = gateway.FaultSender
	}
	return gateway.Receipt{
		MessageID: o.ID, State: notice.Undelivered, OptedOut: code == "recipient_opted_out",
		Detail: why.words + " (Bird " + code + ")", Code: codeName(code), Fault: why.fault,
	}
}
