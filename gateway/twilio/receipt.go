package twilio

import (
	"cmp"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// failedStatuses are the statuses of a message that did not arrive, each with what it means when no code says more.
var failedStatuses = map[string]cause{
	"failed":      byTwilio("Twilio could not deliver it"),
	"undelivered": byCarrier("the carrier could not deliver it"),
	"canceled":    byTwilio("it was canceled at Twilio"),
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
		MessageID: sid, State: notice.Undelivered, OptedOut: code == codeOptedOut,
		Detail: withCode(why.words, code), Code: cmp.Or(codeName(code), "twilio:"+status), Fault: why.fault,
	}
}
