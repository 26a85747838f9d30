package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
)

const maxResolutionBytes = 4 << 10

func cancel(ctx context.Context, actions operator.Actions, r request) (int, readback.Record, error) {
	if _, err := readAction[struct{}](r, "a cancel takes no fields"); err != nil {
		return 0, readback.Record{}, err
	}
	record, err := actions.Cancel(ctx, r.token.asks(r.id))
	return http.StatusOK, r.token.answer(record.Record), err
}

type correction struct {
	To      string `json:"to,omitempty" doc:"The right number, as people type it."`
	Country string `json:"country,omitempty" doc:"The ISO 3166 code or English name with which a national to is read."`
	Text    string `json:"text,omitempty" doc:"The right text."`
}

func resend(ctx context.Context, actions operator.Actions, r request) (int, readback.Record, error) {
	asked, err := readAction[correction](r, "a resend may correct only to, country and text, each a string")
	if err != nil {
		return 0, readback.Record{}, err
	}
	call := r.token.asks(r.id)
	call.MayNotRead = !r.token.may(config.MayRead)
	record, created, err := actions.Resend(ctx, call, operator.Correction(asked))
	answer := r.token.answer(record)
	// Even a token that may not read gets Next, which warns if the customer could get a second text.
	if answer.Next = record.Next; created {
		return http.StatusCreated, answer, err
	}
	return http.StatusOK, answer, err
}

type resolution struct {
	MessageID string `json:"message_id,omitempty" doc:"The message that you found at the gateway."`
	Absent    bool   `json:"absent,omitempty" doc:"True if you found that no message exists."`
	Force     bool   `json:"force,omitempty" doc:"Go ahead even if the gateway's log cannot be read or speaks against it."`
}

func resolve(ctx context.Context, actions operator.Actions, r request) (int, readback.Record, error) {
	const shape = `send either {"message_id": "..."} or {"absent": true}, with "force": true if need be`
	asked, err := readAction[resolution](r, shape)
	var record operator.Acted
	switch call := r.token.asks(r.id); {
	case err != nil:
	case asked.Absent == (asked.MessageID != ""):
		err = badBody("", shape)
	case asked.Absent:
		record, err = actions.ResolveAbsent(ctx, call, asked.Force)
	default:
		record, err = actions.ResolveSent(ctx, call, asked.MessageID, asked.Force)
	}
	return http.StatusOK, r.token.answer(record.Record), err
}

// readAction refuses any field or parameter that the action would ignore. A missing body counts as {}.
func readAction[Body any](r request, shape string) (asked Body, err error) {
	if _, err := readQuery(r.query, nil); err != nil || len(bytes.TrimSpace(r.body)) == 0 {
		return asked, err
	}
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&asked)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return asked, badBody(mistyped.Field, "has the wrong type; "+shape)
	}
	// The decoder would replace bytes that are not UTF-8, and the customer would get a garbled text.
	if err != nil || !atEnd(decoder) || !utf8.Valid(r.body) {
		return asked, badBody("", shape)
	}
	return asked, nil
}
