package simulator

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
)

// Common Twilio codes for Refuse, which also takes any other.
const (
	CodeUnauthorized    = 20003
	CodeNotFound        = 20404
	CodeTooManyRequests = 20429
	CodeInvalidNumber   = 21211
	CodeOptedOut        = 21610
	CodeQueueFull       = 21611
	// CodeChannelBlocked is an opt-out on RCS.
	CodeChannelBlocked = 63014
	// CodeQueueOverflow and CodeValidityExpired fail a message that was accepted.
	CodeQueueOverflow   = 30001
	CodeValidityExpired = 30036

	codeNotComplete  = 20009
	codeBadParameter = 20001

	// statusHungUp is what Bird logs for a request whose client left.
	statusHungUp = 499
)

type providerError struct {
	twilioStatus, birdStatus int
	message                  string
}

// providerErrors gives each Twilio code its status, and Bird's nearest.
var providerErrors = map[int]providerError{
	10001:               {401, 403, "Account is not active"},
	codeBadParameter:    {400, 422, "Invalid or missing parameter"},
	CodeUnauthorized:    {401, 401, "Authenticate"},
	20005:               {403, 403, "Account not active"},
	codeNotComplete:     {409, 409, "Cannot delete this resource before it is complete"},
	CodeNotFound:        {404, 404, "The requested resource was not found"},
	CodeTooManyRequests: {429, 429, "Too Many Requests"},
	CodeInvalidNumber:   {400, 422, "Invalid 'To' Phone Number"},
	21408:               {400, 422, "Permission to send an SMS has not been enabled for the region"},
	21602:               {400, 422, "Message body is required"},
	21603:               {400, 422, "A 'From' or 'MessagingServiceSid' parameter is required"},
	21604:               {400, 422, "A 'To' phone number is required"},
	21609:               {400, 422, "The StatusCallback URL is not a valid URL"},
	CodeOptedOut:        {400, 422, "Attempt to send to unsubscribed recipient"},
	CodeQueueFull:       {400, 429, "This 'From' number has exceeded the maximum number of queued messages"},
	21612:               {400, 422, "Message cannot be sent with the current combination of 'To' and 'From'"},
	21614:               {400, 422, "'To' number is not a valid mobile number"},
	21617:               {400, 422, "The message body exceeds the limit"},
	CodeChannelBlocked:  {400, 422, "Channel message blocked by user action"},
	63038:               {429, 429, "Account exceeded the daily messages limit"},
}

// refusal is the provider's error for a Twilio code, an HTTP status, or both.
func refusal(protocol Protocol, code, status int) answer {
	return refusalFor(protocol, Fault{Code: code, Status: status})
}

func refusalFor(protocol Protocol, fault Fault) answer {
	code, status := fault.Code, fault.Status
	if code == 0 {
		code = 20000 + cmp.Or(status, http.StatusBadRequest)
		if status == http.StatusUnauthorized {
			code = CodeUnauthorized
		}
	}
	known := providerErrors[code]
	if protocol == Bird {
		status = cmp.Or(status, known.birdStatus, http.StatusUnprocessableEntity)
		// Unless the fault names one of Bird's codes, code and name are stand-ins.
		name := strings.ReplaceAll(http.StatusText(status), " ", "")
		if code == CodeOptedOut {
			name = "RecipientOptedOut"
		}
		return birdError(status, cmp.Or(fault.BirdCode, "E"+strconv.Itoa(code)), cmp.Or(fault.BirdName, name), cmp.Or(known.message, http.StatusText(status)))
	}
	status = cmp.Or(status, known.twilioStatus, http.StatusBadRequest)
	return jsonAnswer(status, struct {
		Code     int    `json:"code"`
		Message  string `json:"message"`
		MoreInfo string `json:"more_info"`
		Status   int    `json:"status"`
	}{code, cmp.Or(known.message, http.StatusText(status)), "https://www.twilio.com/docs/errors/" + strconv.Itoa(code), status})
}

var birdErrorTypes = map[int]string{
	400: "bad_request_error", 401: "auth_error", 402: "billing_error", 403: "permission_error",
	404: "not_found_error", 409: "conflict_error", 422: "validation_error", 429: "rate_limit_error",
	503: "service_unavailable_error",
}

func birdError(status int, code, name, message string) answer {
	return jsonAnswer(status, map[string]map[string]string{"error": {
		"code": code, "type": cmp.Or(birdErrorTypes[status], "internal_error"), "name": name, "message": message,
	}})
}

// birdFailures translates a Twilio delivery error to Bird's last_error.code.
var birdFailures = map[int]string{
	CodeOptedOut: "recipient_opted_out", 30003: "unreachable", 30004: "blocked_by_recipient",
	30005: "invalid_destination", 30006: "landline_unreachable", 30007: "blocked_by_carrier",
}
