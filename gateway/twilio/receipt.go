package twilio

import (
	"cmp"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// deliveryCodes say why a message that Twilio took did not arrive.
var deliveryCodes = map[int]string{
	30001: "Twilio's queue overflowed",
	30002: "the Twilio account is suspended",
	30003: "the phone is off or out of reach",
	30004: "it was blocked on the way to this number",
	30005: "the number is unknown or out of service",
	30006: "the number is a landline, or its carrier is unreachable",
	30007: "it was filtered as unwanted",
	30008: "the carrier gave no reason",
	30017: "the carrier's network is congested",
	30019: "the text is too long for the carrier",
	30022: "the sender exceeded its US A2P 10DLC rate",
	30023: "the sender reached its US A2P 10DLC daily limit",
	30024: "the sender is not yet set up with the carrier",
	30032: "the toll-free sender is not verified",
	30033: "the sender's US A2P 10DLC campaign is suspended",
	30034: "the sender is not registered for US A2P 10DLC",
	30035: "the sender is still being registered",
	30036: "its validity period ran out",
	30450: "Twilio blocked it as suspected fraud",
}

// receipt decides on the status alone. Twilio adds statuses, and one that we do
// not know still proves that the message exists.
func receipt(sid, status string, code int) gateway.Receipt {
	r := gateway.Receipt{MessageID: sid, State: notice.Accepted}
	switch status {
	case "delivered", "read":
		r.State = notice.Delivered
	case "failed", "undelivered":
		r.State, r.OptedOut = notice.Undelivered, code == codeOptedOut
		r.Detail = withCode(cmp.Or(deliveryCodes[code], rejectedCodes[code], heldCodes[code], "Twilio could not deliver it"), code)
	case "canceled":
		r.State, r.Detail = notice.Undelivered, "it was canceled at Twilio"
	}
	return r
}
