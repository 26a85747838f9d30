package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/operator"
	"github.com/sendonce/sendonce/notice"
)

const (
	maxBatch = 1000
	// maxBatchBytes holds a full batch of the largest notices.
	maxBatchBytes = 32 << 20
)

var statusCodes = map[enqueue.Status]int{
	enqueue.Created:  http.StatusCreated,
	enqueue.Repeated: http.StatusOK,
	enqueue.Conflict: http.StatusConflict,
	enqueue.Invalid:  http.StatusUnprocessableEntity,
}

// offerOne saves on the pool, outside any transaction, so the commit comes before the answer.
func offerOne(ctx context.Context, d operator.Actions, r request) (int, ledger.Record, error) {
	offer, err := notice.Parse(r.body)
	if err != nil {
		return 0, ledger.Record{}, err
	}
	result, err := enqueue.Tx(ctx, d.Ledger.Pool(), offer)
	if err != nil {
		return 0, ledger.Record{}, err
	}
	if result.Problem != "" {
		field, cause, _ := strings.Cut(result.Problem, ": ")
		return 0, ledger.Record{}, newProblem(statusCodes[result.Status], field, cause)
	}
	record, err := d.Ledger.Get(ctx, offer.ID)
	return statusCodes[result.Status], withoutHistory(record), err
}

type batch struct {
	Notices []notice.Notice `json:"notices"`
}

type batchResult struct {
	ID     string `json:"id" doc:"Empty if it could not be read."`
	Status int    `json:"status" enum:"200,201,409,422" doc:"What offering this notice alone would have answered."`
	Error  string `json:"error" doc:"The field and the cause of a 409 or a 422. Otherwise empty."`
}

type batchResults struct {
	Results []batchResult `json:"results"`
}

func offerBatch(ctx context.Context, d operator.Actions, r request) (int, batchResults, error) {
	offers, err := splitBatch(r.body)
	if err != nil {
		return 0, batchResults{}, err
	}
	results := make([]batchResult, len(offers))
	valid := batch{Notices: make([]notice.Notice, 0, len(offers))}
	places := make([]int, 0, len(offers))
	for i, raw := range offers {
		if offer, refusal := notice.Parse(raw); refusal != nil {
			results[i] = batchResult{offer.ID, http.StatusUnprocessableEntity, refusal.Error()}
		} else {
			valid.Notices, places = append(valid.Notices, offer), append(places, i)
		}
	}
	saved, err := enqueue.ManyTx(ctx, d.Ledger.Pool(), valid.Notices)
	for i, result := range saved {
		results[places[i]] = batchResult{result.ID, statusCodes[result.Status], result.Problem}
	}
	return http.StatusOK, batchResults{results}, err
}

// splitBatch leaves each notice unread, so that a bad one is refused alone. It reads token by
// token to stop at the first notice too many, and to refuse a second "notices" that would hide the first.
func splitBatch(body []byte) ([]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if err := expect(decoder, json.Delim('{'), "notices", json.Delim('[')); err != nil {
		return nil, err
	}
	var offers []json.RawMessage
	for decoder.More() {
		if len(offers) == maxBatch {
			return nil, badBody("notices", "may hold at most 1,000 notices")
		}
		var offer json.RawMessage
		if err := decoder.Decode(&offer); err != nil {
			return nil, badBody("notices", "must be valid JSON: "+err.Error())
		}
		offers = append(offers, offer)
	}
	if err := expect(decoder, json.Delim(']'), json.Delim('}')); err != nil {
		return nil, err
	}
	if !atEnd(decoder) {
		return nil, badBody("notices", batchShape)
	}
	return offers, nil
}

const batchShape = `must be an array, and the only field of the body: {"notices": [...]}`

func expect(decoder *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := decoder.Token(); err != nil {
			return badBody("notices", "must be in a body of valid JSON: "+err.Error())
		} else if got != want {
			return badBody("notices", batchShape)
		}
	}
	return nil
}

func atEnd(decoder *json.Decoder) bool {
	_, err := decoder.Token()
	return errors.Is(err, io.EOF)
}
