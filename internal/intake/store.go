package intake

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// Querier is a transaction, or a pool on which each statement commits.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Query runs a statement with one argument, and reads its rows of id, status and problem to the end.
// The argument is plain text, which every driver can send.
type Query func(ctx context.Context, statement, argument string) ([]Result, error)

// On returns the Query that runs on db.
func On(db Querier) Query {
	return func(ctx context.Context, statement, argument string) ([]Result, error) {
		rows, err := db.Query(ctx, statement, argument)
		if err != nil {
			return nil, err
		}
		// CollectRows reads to the end, so outside a transaction it also sees a failed commit.
		return pgx.CollectRows(rows, pgx.RowToStructByPos[Result])
	}
}

// Function is the SQL function that takes the offers.
type Function string

const (
	// Waiting is the one that a shop is granted. It waits for a transaction that has offered the same id.
	Waiting Function = "sendonce.enqueue"
	// NotWaiting is for our own doors. It answers Busy for such an id. Only it takes By and Rendered.
	NotWaiting Function = "sendonce.offer"
)

// Status says what became of an offer.
type Status string

const (
	Created  Status = "created"
	Repeated Status = "repeated"
	Conflict Status = "conflict"
	Invalid  Status = "invalid"
	// Busy means that nothing is known yet, so the offer must be made again.
	Busy Status = "busy"
)

// Result is the answer to one offer.
type Result struct {
	ID      string
	Status  Status
	Problem string
}

// checked leads the notices, so that Waiting does not check them again. It names the edition of the rules, which a change of them raises.
// A database with another edition takes it for an invalid notice, and checks the rest by its own.
const checked = `{"id": "", "checked_by": 1}`

// perStatement keeps a statement far below the size at which Postgres refuses JSON.
const perStatement = 1000

// argument is a notice as the SQL function takes it.
type argument struct {
	notice.Notice
	RepeatOnly bool     `json:"repeat_only,omitempty"`
	LeftOut    leftOut  `json:"left_out,omitempty"`
	By         string   `json:"offered_by,omitempty"`
	Rendered   Rendered `json:"rendered,omitzero"`
	// place is the index of its offer.
	place int
}

// Store hands the valid offers to the function, and answers all in their order.
func Store(ctx context.Context, query Query, function Function, offers []Offer) ([]Result, error) {
	results := make([]Result, len(offers))
	var valid []argument
	for i, offer := range offers {
		if offer.Refusal != nil {
			results[i] = Result{offer.Notice.ID, Invalid, offer.Refusal.Error()}
		} else {
			valid = append(valid, argument{offer.Notice, offer.unlessStored != nil, offer.leftOut, offer.By, offer.Rendered, i})
		}
	}
	// A statement takes its ids in order, so that batches which overlap cannot deadlock. Several must too.
	if len(valid) > perStatement {
		slices.SortStableFunc(valid, func(a, b argument) int { return strings.Compare(a.ID, b.ID) })
	}
	if err := call(ctx, query, function, valid, func(place int, result Result) { results[place] = result }); err != nil {
		return nil, err
	}

	// What an earlier release stored under its own reading of the number is still a repeat.
	var misread []argument
	for i, result := range results {
		offer := offers[i]
		if offer.unlessStored != nil && result.Status == Conflict {
			results[i] = Result{result.ID, Invalid, offer.unlessStored.Error()}
		}
		// The function cannot say what was wrong with a number that it never saw.
		if offer.Refusal == nil && offer.LeavesOut("to") && result.Status == Invalid && strings.HasPrefix(result.Problem, "to: ") {
			results[i].Problem = offer.WithoutMail().Error()
		}
		if result.Status == Conflict || result.Status == Invalid {
			for _, number := range offer.misreadings() {
				earlier := offer.Notice
				earlier.To = number
				misread = append(misread, argument{Notice: earlier, RepeatOnly: true, place: i})
			}
		}
	}
	return results, call(ctx, query, function, misread, func(place int, result Result) {
		if result.Status == Repeated {
			results[place] = result
		}
	})
}

func call(ctx context.Context, query Query, function Function, arguments []argument, answer func(place int, result Result)) error {
	for some := range slices.Chunk(arguments, perStatement) {
		payload, err := json.Marshal(some)
		if err != nil {
			return err
		}
		if function == Waiting {
			payload = append([]byte("["+checked+","), payload[1:]...)
		}
		results, err := query(ctx, `SELECT id, status, coalesce(problem, '') FROM `+string(function)+`($1::text::jsonb)`, string(payload))
		if err != nil {
			return err
		}
		if len(results) < len(some) {
			return fmt.Errorf("%s answered %d of %d notices", function, len(results), len(some))
		}
		for i, result := range results[len(results)-len(some):] {
			answer(some[i].place, result)
		}
	}
	return nil
}
