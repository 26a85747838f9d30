package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// busyPatience is how long a request waits for another transaction that has offered the same id.
const busyPatience = time.Second

var statusCodes = map[intake.Status]int{
	intake.Created:  http.StatusCreated,
	intake.Repeated: http.StatusOK,
	intake.Conflict: http.StatusConflict,
	intake.Invalid:  http.StatusUnprocessableEntity,
	intake.Busy:     http.StatusServiceUnavailable,
}

var (
	errUnknownBrand = &notice.FieldError{Field: "brand", Problem: "is not in the settings; add it to the file that SENDONCE_CONFIG names"}
	errNoDefault    = &notice.FieldError{Field: "brand", Problem: "is required, because the settings have no brand named default"}
)

// screen refuses an offer for a brand that the token lacks without asking the ledger, so the answer reveals nothing
// that is stored. It refuses an offer for a brand that the settings lack, unless that repeats a stored notice.
func screen(d operator.Actions, r request, offer intake.Offer) (screened intake.Offer, forbidden bool) {
	caller := r.token
	offer.Notice.TraceParent = cmp.Or(offer.Notice.TraceParent, r.traceParent)
	if caller.name != "" {
		offer.By = caller.by()
	}
	switch _, known := d.Routes.Brands[offer.Brand()]; {
	case !caller.has(offer.Brand()):
		return offer.Refuse(caller.otherBrand()), offer.Refusal == nil
	case offer.Refusal != nil:
		return offer, false
	case known:
		return r.content.word(offer), false
	case offer.Notice.Brand == "":
		return offer.OnlyAsRepeat(errNoDefault), false
	}
	return offer.OnlyAsRepeat(errUnknownBrand), false
}

// offerOne saves outside any transaction, so the commit comes before the answer.
func offerOne(ctx context.Context, d operator.Actions, r request) (int, readback.Record, error) {
	offer, forbidden := screen(d, r, intake.Read(r.body))
	if forbidden {
		return 0, readback.Record{}, newProblem(http.StatusForbidden, offer.Refusal.Field, offer.Refusal.Problem)
	}
	results, err := d.Ledger.Offer(ctx, []intake.Offer{offer}, busyPatience)
	if err != nil {
		return 0, readback.Record{}, err
	}
	result := results[0]
	if result.Status == intake.Invalid && offer.Refusal != nil {
		return 0, readback.Record{}, offer.Refusal
	}
	if result.Problem != "" {
		field, cause, _ := strings.Cut(result.Problem, ": ")
		return 0, readback.Record{}, newProblem(statusCodes[result.Status], field, cause)
	}
	record, err := readback.Of(d.Ledger).Get(ctx, result.ID)
	if errors.Is(err, ledger.ErrNotFound) {
		// A failover has come between the commit and this read. A 404 would tell the caller not to try again.
		return 0, readback.Record{}, errors.New("the database forgot the notice that it had just stored")
	}
	if err == nil && !r.token.has(record.Brand) {
		// Only an id that was already told is a repeat across brands. The rest of that notice is not this token's to read.
		record = readback.Record{ID: record.ID, Channel: record.Channel, State: record.State, Reason: record.Reason, AlreadyTold: true, CreatedAt: record.CreatedAt}
	}
	if record = r.token.answer(record); !r.token.may(config.MayRead) {
		record.To, record.Text = offer.Notice.To, offer.Notice.Text
	}
	return statusCodes[result.Status], record, err
}

type batch struct {
	Notices []notice.Notice `json:"notices"`
}

type batchResult struct {
	ID     string `json:"id" doc:"Empty if it could not be read."`
	Status int    `json:"status" enum:"200,201,403,409,422,503" doc:"What offering this notice alone would have answered. After a 503, offer it again."`
	Error  string `json:"error" doc:"The field and the cause of a 403, 409, 422 or 503. Otherwise empty."`
}

type batchResults struct {
	Results []batchResult `json:"results"`
}

// batchHandler writes its own answer, which may need a header.
func batchHandler() handler { return handler{reflect.TypeFor[batchResults](), offerBatch} }

func offerBatch(ctx context.Context, d operator.Actions, r request, w http.ResponseWriter) error {
	forbidden := make([]bool, len(r.batch.offers))
	for i, offer := range r.batch.offers {
		// A thousand slow templates must not outlast the request.
		if err := ctx.Err(); err != nil {
			return err
		}
		r.batch.offers[i], forbidden[i] = screen(d, r, offer)
	}
	saved, err := d.Ledger.Offer(ctx, r.batch.offers, busyPatience)
	// A client that is slow to read its answer must keep no other batch waiting.
	r.batch.release()
	if err != nil {
		return err
	}
	results := make([]batchResult, len(saved))
	for i, result := range saved {
		results[i] = batchResult{result.ID, statusCodes[result.Status], result.Problem}
		if forbidden[i] {
			results[i].Status = http.StatusForbidden
		}
		if result.Status == intake.Busy {
			askToRetry(w)
		}
	}
	writeJSON(w, http.StatusOK, jsonType, batchResults{results})
	return nil
}
