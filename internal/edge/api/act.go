package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

// by names this door in a notice's history.
const by = "api"

func cancel(ctx context.Context, d operator.Actions, r request) (int, ledger.Record, error) {
	record, err := d.Cancel(ctx, r.id, by)
	return http.StatusOK, withoutHistory(record), err
}

func resend(ctx context.Context, d operator.Actions, r request) (int, ledger.Record, error) {
	record, created, err := d.Resend(ctx, r.id, by)
	if created {
		return http.StatusCreated, withoutHistory(record), err
	}
	return http.StatusOK, withoutHistory(record), err
}

const maxResolutionBytes = 4 << 10

type resolution struct {
	MessageID string `json:"message_id,omitempty" doc:"The message that you found at the gateway."`
	Absent    bool   `json:"absent,omitempty" doc:"True if you found that no message exists."`
}

func resolve(ctx context.Context, d operator.Actions, r request) (int, ledger.Record, error) {
	asked, err := readResolution(r.body)
	if err != nil {
		return 0, ledger.Record{}, err
	}
	var record ledger.Record
	if asked.Absent {
		record, err = d.ResolveAbsent(ctx, r.id, by)
	} else {
		record, err = d.ResolveSent(ctx, r.id, asked.MessageID, by)
	}
	return http.StatusOK, withoutHistory(record), err
}

func readResolution(body []byte) (asked resolution, err error) {
	const shape = `send either {"message_id": "..."} or {"absent": true}`
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&asked)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return asked, badBody(mistyped.Field, "has the wrong type; "+shape)
	}
	if err != nil || !atEnd(decoder) || asked.Absent == (asked.MessageID != "") {
		return asked, badBody("", shape)
	}
	return asked, nil
}
