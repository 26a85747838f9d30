package bird

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

const (
	codeInProgress = "E01004"
	codeKeyReused  = "E01005"
	// The recipient has opted out of one sender, or of the whole workspace.
	codeSuppressed = "E12077"
	codeRevoked    = "E25000"
	// codeCountryOff refuses a country that the workspace has not enabled. A new workspace has only its own country enabled.
	codeCountryOff = "E12020"
	// statusHungUp is Bird's answer to a request whose client left, as we do at a timeout.
	statusHungUp = 499
)

// cause is what an error or a status of Bird's means, in our words, because Bird's may quote the number.
type cause struct {
	fault gateway.Fault
	words string
}

// refusedStatuses give the cause of an error by its HTTP status, where its code and name say no more. Bird's other 4xx prove nothing.
var refusedStatuses = map[int]cause{
	http.StatusTooManyRequests: {gateway.FaultRate, "too many requests"},

	http.StatusUnauthorized:         {gateway.FaultSender, "the API key was refused"},
	http.StatusPaymentRequired:      {gateway.FaultSender, "the Bird balance is too low"},
	http.StatusForbidden:            {gateway.FaultSender, "the API key lacks a permission"},
	http.StatusNotFound:             {gateway.FaultSender, "the API was not found at the base URL"},
	http.StatusGone:                 {gateway.FaultSender, "the API has been withdrawn"},
	http.StatusPreconditionFailed:   {gateway.FaultSender, "the workspace is not ready to send"},
	http.StatusMisdirectedRequest:   {gateway.FaultSender, "the API key belongs to another region"},
	http.StatusPreconditionRequired: {gateway.FaultSender, "the workspace is not ready to send"},

	http.StatusBadRequest:            {gateway.FaultRecipient, "the request is not valid"},
	http.StatusRequestEntityTooLarge: {gateway.FaultRecipient, "the text is too long"},
	http.StatusUnprocessableEntity:   {gateway.FaultRecipient, "the number or the text was refused"},
}

var (
	codePattern     = regexp.MustCompile(`^E[0-9]{5}$`)
	slugPattern     = regexp.MustCompile(`^[A-Za-z_]{1,64}$`)
	optedOutPattern = regexp.MustCompile(`(?i)opted_?out|RecipientSuppressed|PreferenceRevoked`)
)

// problem is Bird's error. Its message is left unread, because it may quote the number.
type problem struct {
	Code string `json:"code"`
	Name string `json:"name"`
	// Param is the field of the request that is wrong, if there is one.
	Param string `json:"param"`
}

// readProblem reports false unless the body is an error of Bird's.
func readProblem(answer wire.Answer) (problem, bool) {
	var body struct {
		Error problem `json:"error"`
	}
	err := json.Unmarshal(answer.Body, &body)
	return body.Error, err == nil && codePattern.MatchString(body.Error.Code)
}

// blamesSender knows SMSNoEligibleSender, SenderCategoryNotPermitted and their kind. They
// share the status 422 with a bad number, and Bird's SDK does not list them all.
func (p problem) blamesSender() bool {
	return p.Param == "from" || strings.Contains(strings.ToLower(p.Name), "sender")
}

// refusal classifies an answer other than 2xx.
func refusal(answer wire.Answer) *gateway.Error {
	failure := &gateway.Error{Class: gateway.Unknown, RetryAfter: answer.RetryAfter()}
	why := cause{gateway.FaultGateway, fmt.Sprintf("Bird answered HTTP %d", answer.Status)}
	problem, fromBird := readProblem(answer)
	byStatus, refused := refusedStatuses[answer.Status]
	switch {
	case answer.Status/100 != 4:
		// Bird stores only 2xx and 4xx answers, so a repeat would run afresh.
		failure.KeyVoid = true
	case answer.Status == statusHungUp:
		why.words, failure.KeyVoid = "Bird saw a post cut off, and does not say whether it was sent", true
	case !fromBird:
		// Something between us and Bird, such as a proxy, answered. That proves nothing.
	case problem.Code == codeInProgress:
		why.words = "an earlier post is still running"
	case problem.Code == codeKeyReused:
		why.words, failure.KeyVoid = "the key was already used for a different request", true
	case problem.Code == codeSuppressed, problem.Code == codeRevoked, optedOutPattern.MatchString(problem.Name):
		why, failure.Class, failure.OptedOut = cause{gateway.FaultRecipient, "the recipient replied STOP"}, gateway.Rejected, true
	case !refused:
	case problem.Code == codeCountryOff, problem.Name == "SMSDestinationNotEnabled":
		why = cause{gateway.FaultSender, "the recipient's country is not enabled in the Bird workspace"}
		failure.Class, failure.OneMessage = gateway.Held, true
	case byStatus.fault != gateway.FaultRecipient:
		why, failure.Class = byStatus, gateway.Held
	case problem.blamesSender():
		why = cause{gateway.FaultSender, "the sender cannot be used, or not in the recipient's country"}
		failure.Class, failure.OneMessage = gateway.Held, true
	case problem.Name == "SMSUnsupportedFeature":
		why, failure.Class = cause{gateway.FaultSender, "the request uses a feature that the workspace lacks"}, gateway.Held
	default:
		why, failure.Class = byStatus, gateway.Rejected
	}
	switch replayed := strings.EqualFold(answer.Header.Get("Idempotency-Replay"), "true"); {
	case replayed && failure.Class == gateway.Held:
		// The cause may be long gone, but only the key's expiry lets the message through.
		// A new key would be quicker, and would protect nothing.
		why.words, failure.OneMessage = "Bird repeats an earlier refusal for up to three hours: "+why.words, true
	case replayed && failure.Class == gateway.Unknown:
		// Every repeat would get this answer, which proves nothing, so only the log can end the doubt.
		failure.KeyVoid = true
	}
	failure.Detail, failure.Fault = why.words, why.fault
	if fromBird {
		failure.Code = codeName(problem.Code)
		failure.Detail += " (Bird " + strings.TrimSpace(problem.Code+" "+slug(problem.Name)) + ")"
	}
	return failure
}

// codeName is the code as the ledger stores it.
func codeName(code string) string { return "bird:" + code }

// slug returns s if it is a name, which cannot hold a phone number, and else nothing.
func slug(s string) string { return slugPattern.FindString(s) }

func unreadable() *gateway.Error {
	return &gateway.Error{Class: gateway.Unknown, Detail: "Bird's answer could not be read"}
}
