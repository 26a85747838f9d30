package bird

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

const (
	codeInProgress = "E01004"
	codeKeyReused  = "E01005"
	// replayWait spaces out repeats that can only meet the same stored refusal.
	replayWait = 5 * time.Minute
)

// heldStatuses are about the workspace or our settings, so every message would meet them.
var heldStatuses = map[int]string{
	http.StatusUnauthorized:         "the API key was refused",
	http.StatusPaymentRequired:      "the Bird balance is too low",
	http.StatusForbidden:            "the API key lacks a permission",
	http.StatusNotFound:             "the API was not found at the base URL",
	http.StatusGone:                 "the API has been withdrawn",
	http.StatusPreconditionFailed:   "the workspace is not ready to send",
	http.StatusMisdirectedRequest:   "the API key belongs to another region",
	http.StatusPreconditionRequired: "the workspace is not ready to send",
	http.StatusTooManyRequests:      "too many requests",
}

// rejectedStatuses are about one message.
var rejectedStatuses = map[int]string{
	http.StatusBadRequest:            "the request is not valid",
	http.StatusRequestEntityTooLarge: "the text is too long",
	http.StatusUnprocessableEntity:   "the number, the text or the sender was refused",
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
}

// readProblem reports false unless the body is an error of Bird's.
func readProblem(answer wire.Answer) (problem, bool) {
	var body struct {
		Error problem `json:"error"`
	}
	err := json.Unmarshal(answer.Body, &body)
	return body.Error, err == nil && codePattern.MatchString(body.Error.Code)
}

// refusal classifies an answer other than 2xx.
func refusal(answer wire.Answer) *gateway.Error {
	failure := &gateway.Error{Class: gateway.Unknown, RetryAfter: answer.RetryAfter()}
	words := fmt.Sprintf("Bird answered HTTP %d", answer.Status)
	problem, fromBird := readProblem(answer)
	switch {
	case answer.Status/100 != 4:
		// Bird stores only 2xx and 4xx answers, so a repeat would run afresh.
		failure.KeyVoid = true
	case !fromBird:
		// Something in between answered, which proves nothing.
	case problem.Code == codeInProgress:
		words = "an earlier post is still running"
	case problem.Code == codeKeyReused:
		words, failure.KeyVoid = "the key was already used for a different request", true
	case optedOutPattern.MatchString(problem.Name):
		words, failure.Class, failure.OptedOut = "the recipient replied STOP", gateway.Rejected, true
	case rejectedStatuses[answer.Status] != "":
		words, failure.Class = rejectedStatuses[answer.Status], gateway.Rejected
	case heldStatuses[answer.Status] != "":
		words, failure.Class = heldStatuses[answer.Status], gateway.Held
		// The cause may be long gone, but only the key's expiry lets the message through.
		// A new key would be quicker, and would protect nothing.
		if strings.EqualFold(answer.Header.Get("Idempotency-Replay"), "true") {
			words = "Bird repeats an earlier refusal for up to three hours: " + words
			failure.RetryAfter, failure.OneMessage = cmp.Or(failure.RetryAfter, replayWait), true
		}
	}
	failure.Detail = words
	if fromBird {
		failure.Detail += " (Bird " + strings.TrimSpace(problem.Code+" "+slug(problem.Name)) + ")"
	}
	return failure
}

// slug returns s if it is a name, which cannot hold a phone number, and else nothing.
func slug(s string) string { return slugPattern.FindString(s) }

func unreadable() *gateway.Error {
	return &gateway.Error{Class: gateway.Unknown, Detail: "Bird's answer could not be read"}
}
