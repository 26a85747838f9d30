package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// problem is an error as RFC 9457 writes it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"The cause, and how to mend it."`
	Field  string `json:"field,omitempty" doc:"The field or parameter at fault, if one is."`
}

func newProblem(status int, field, cause string) *problem {
	if field != "" {
		cause = field + ": " + cause
	}
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: cause, Field: field}
}

func badBody(field, cause string) error {
	return newProblem(http.StatusUnprocessableEntity, field, cause)
}

func badParameter(name, cause string) error { return newProblem(http.StatusBadRequest, name, cause) }

func (p *problem) Error() string { return p.Detail }

func (p *problem) write(w http.ResponseWriter) {
	if p.Status == http.StatusServiceUnavailable {
		askToRetry(w)
	}
	writeJSON(w, p.Status, problemType, p)
}

func askToRetry(w http.ResponseWriter) { w.Header().Set("Retry-After", "1") }

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	if invalid, ok := errors.AsType[*notice.FieldError](err); ok {
		return newProblem(http.StatusUnprocessableEntity, invalid.Field, invalid.Problem)
	}
	if refusal, ok := errors.AsType[lifecycle.Refusal](err); ok {
		return newProblem(http.StatusConflict, "", string(refusal))
	}
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return newProblem(http.StatusNotFound, "id", ledger.ErrNotFound.Error())
	case errors.Is(err, readback.ErrBadCursor):
		return newProblem(http.StatusBadRequest, "cursor", "must be the next_cursor of an earlier page")
	case errors.Is(err, operator.ErrBadMessageID):
		return newProblem(http.StatusUnprocessableEntity, "message_id", operator.ErrBadMessageID.Error())
	}
	// A commit whose reply was lost may have happened, so this does not claim that nothing was stored.
	return newProblem(http.StatusServiceUnavailable, "", "the database did not confirm the request; it is safe to send it again")
}

func writeJSON[Body any](w http.ResponseWriter, status int, contentType string, body Body) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // It fails only when the caller has gone.
}
