package twilio

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/twilio/twilio-go/client"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

// statusFaults give the fault of a refusal by its HTTP status, where we do not know its code.
var statusFaults = map[int]gateway.Fault{
	http.StatusBadRequest:      gateway.FaultRecipient,
	http.StatusUnauthorized:    gateway.FaultSender,
	http.StatusForbidden:       gateway.FaultSender,
	http.StatusNotFound:        gateway.FaultSender,
	http.StatusTooManyRequests: gateway.FaultRate,
}

// refusal classifies an answer other than 2xx.
func refusal(answer wire.Answer) *gateway.Error {
	code := errorCode(answer)
	failure := &gateway.Error{Class: gateway.Unknown, Fault: gateway.FaultGateway, Code: codeName(code), RetryAfter: answer.RetryAfter()}
	// Only Twilio's own 4xx proves that nothing was created. A 503 does not.
	if answer.Status/100 != 4 || code == 0 {
		failure.Detail = fmt.Sprintf("Twilio answered HTTP %d", answer.Status)
		return failure
	}
	why, known := refusalCodes[code]
	if !known {
		why = cause{fault: statusFaults[answer.Status], words: fmt.Sprintf("the request was refused with HTTP %d", answer.Status)}
	}
	failure.Detail = withCode(why.words, code)
	switch why.fault {
	case "":
	case gateway.FaultRecipient:
		failure.Class, failure.Fault, failure.OptedOut = gateway.Rejected, why.fault, optsOut(code)
	default:
		failure.Class, failure.Fault, failure.OneMessage = gateway.Held, why.fault, why.someRecipients
	}
	return failure
}

// errorCode is zero unless the body is an error of Twilio's.
func errorCode(answer wire.Answer) int {
	var body client.TwilioRestError
	if json.Unmarshal(answer.Body, &body) != nil || !isCode(body.Code) {
		return 0
	}
	return body.Code
}

func unreadable() *gateway.Error {
	return &gateway.Error{Class: gateway.Unknown, Detail: "Twilio's answer could not be read"}
}
