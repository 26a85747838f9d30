package twilio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/twilio/twilio-go/client"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

// Twilio explains each code at https://www.twilio.com/docs/api/errors. The words
// here are ours, because Twilio's quote phone numbers.

const (
	codeNotFound = 20404
	codeOptedOut = 21610
)

// heldCodes are about the account or our settings, so every message would meet them.
var heldCodes = map[int]string{
	10001:        "the account is not active",
	10002:        "a trial account may not do this",
	20003:        "the credentials were refused",
	20005:        "the account is not active",
	codeNotFound: "the account or resource was not found",
	20429:        "too many requests",
	21212:        "the From number is not valid",
	21603:        "no sender is set",
	21609:        "the status callback URL is not valid",
	21611:        "the sender's queue is full",
	21660:        "the From number belongs to another account",
	21701:        "the messaging service does not exist",
	21702:        "the messaging service cannot send now",
	21704:        "the messaging service has no senders",
	21705:        "the messaging service SID is not valid",
	21711:        "the From number is not in the messaging service",
	30037:        "outbound messages are disabled for the account",
	63038:        "the account has reached its daily limit",
	90010:        "the account is not active",
	572006:       "a trial account may send only Twilio's templates",
}

// rejectedCodes are about one message. Some look like settings, but can depend on
// the destination, and one destination must never hold up the rest.
var rejectedCodes = map[int]string{
	21211:        "the recipient's number is not valid",
	21408:        "the account may not text the recipient's region",
	21602:        "the text is empty",
	21604:        "the recipient's number is missing",
	21606:        "the From number cannot text this recipient",
	21608:        "the account is a trial, or has no approved compliance profile, and may text only verified numbers",
	codeOptedOut: "the recipient replied STOP",
	21612:        "the sender cannot reach this recipient",
	21614:        "the recipient's number is not a mobile number",
	21617:        "the text is too long",
	21659:        "the From number is not a Twilio number, or is another country's short code",
	21703:        "no sender in the messaging service can reach this recipient",
	572002:       "a trial account may text only verified numbers",
}

// refusal classifies an answer other than 2xx.
func refusal(answer wire.Answer) *gateway.Error {
	code := errorCode(answer)
	failure := &gateway.Error{Class: gateway.Unknown, RetryAfter: answer.RetryAfter()}
	// Only Twilio's own 4xx proves that nothing was created. A 503 does not.
	if answer.Status/100 != 4 || code == 0 {
		failure.Detail = fmt.Sprintf("Twilio answered HTTP %d", answer.Status)
		return failure
	}
	switch status := answer.Status; {
	case rejectedCodes[code] != "":
		failure.Class, failure.OptedOut = gateway.Rejected, code == codeOptedOut
	case heldCodes[code] != "", status == http.StatusTooManyRequests,
		status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound:
		failure.Class = gateway.Held
	case status == http.StatusBadRequest:
		failure.Class = gateway.Rejected
	}
	failure.Detail = withCode(cmp.Or(rejectedCodes[code], heldCodes[code],
		fmt.Sprintf("the request was refused with HTTP %d", answer.Status)), code)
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

// isCode admits Twilio's five or six digits, and nothing as long as a phone number.
func isCode(code int) bool { return 10_000 <= code && code <= 999_999 }

func withCode(words string, code int) string {
	if !isCode(code) {
		return words
	}
	return fmt.Sprintf("%s (Twilio %d)", words, code)
}

func unreadable() *gateway.Error {
	return &gateway.Error{Class: gateway.Unknown, Detail: "Twilio's answer could not be read"}
}
