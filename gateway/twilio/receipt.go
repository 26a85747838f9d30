package twilio

import (
	"cmp"
	"strconv"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
	"github.com/sendonce/sendonce/notice"
)

// failedStatuses are the statuses of a message that did not arrive, each with what it means when no code says more.
var failedStatuses = map[string]cause{
	"failed":      byTwilio("Twilio could not deliver it"),
	"undelivered": byCarrier("the carrier could not deliver it"),
	"canceled":    byTwilio("it was canceled at Twilio"),
}

// receiptFor reads a whole message, which unlike a callback says what it costs.
func receiptFor(message *openapi.ApiV2010Message) gateway.Receipt {
	read := receipt(value(message.Sid), value(message.Status), value(message.ErrorCode))
	// A messaging service says "0" until it has picked a sender, which stands for unknown here too.
	if segments, err := strconv.ParseUint(value(message.NumSegments), 10, 8); err == nil {
		read.Segments = int(segments)
	}
	return adapter.WithPrice(read, value(message.Price), value(message.PriceUnit))
}

// receipt decides the state on the status alone. Twilio adds statuses, and one
// that we do not know still proves that the message exists.
func receipt(sid, status string, code int) gateway.Receipt {
	if status == "delivered" || status == "read" {
		return gateway.Receipt{MessageID: sid, State: notice.Delivered}
	}
	why, failed := failedStatuses[status]
	if !failed {
		return gateway.Receipt{MessageID: sid, State: notice.Accepted}
	}
	// Someone stopped a canceled message, so no code may make it look worth a resend.
	if status == "canceled" {
		code = 0
	}
	why = cmp.Or(deliveryCodes[code], refusalCodes[code], why)
	// On a receipt, FaultSender stands for the whole account, and would stop the other countries.
	if why.someRecipients {
		why.fault = gateway.FaultGateway
	}
	return gateway.Receipt{
		MessageID: sid, State: notice.Undelivered, OptedOut: optsOut(code),
		Detail: withCode(why.words, code), Code: cmp.Or(codeName(code), "twilio:"+status), Fault: why.fault,
	}
}
