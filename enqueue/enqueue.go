// Package enqueue lets a Go order service offer notices inside its own
// transaction, so that a shipment and its text commit or roll back together.
//
// The service's database role needs one grant:
//
//	GRANT EXECUTE ON FUNCTION sendonce.enqueue TO order_service;
package enqueue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// Querier is satisfied by pgx.Tx. A pool or a connection satisfies it too, and commits at once.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Status says what became of an offer.
type Status string

// The statuses of an offer. Only Created stores anything.
const (
	Created  Status = "created"
	Repeated Status = "repeated" // The id is stored with the same number and text.
	Conflict Status = "conflict" // The id is stored with another number or text.
	Invalid  Status = "invalid"
)

// Result is the answer to one offer.
type Result struct {
	ID     string
	Status Status
	// Problem names the field and the cause of a Conflict or an Invalid.
	// It holds no phone number or text.
	Problem string
}

// Tx offers one notice. The error is for database failures only: a bad notice
// gives a Result and leaves the transaction usable.
func Tx(ctx context.Context, tx Querier, n notice.Notice) (Result, error) {
	results, err := ManyTx(ctx, tx, []notice.Notice{n})
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}

// noticesPerStatement keeps a statement far below the size at which Postgres refuses JSON.
const noticesPerStatement = 1000

// ManyTx offers any number of notices and answers in their order.
// A bad notice does not stop the rest.
func ManyTx(ctx context.Context, tx Querier, notices []notice.Notice) ([]Result, error) {
	results := make([]Result, len(notices))
	var valid []candidate
	for i, n := range notices {
		if normal, err := n.Normalize(); err != nil {
			results[i] = Result{ID: n.ID, Status: Invalid, Problem: err.Error()}
		} else {
			valid = append(valid, candidate{normal, &results[i]})
		}
	}
	// A statement takes its ids in order, so that batches which overlap cannot deadlock. Several must too.
	if len(valid) > noticesPerStatement {
		slices.SortStableFunc(valid, func(a, b candidate) int { return strings.Compare(a.ID, b.ID) })
	}
	for some := range slices.Chunk(valid, noticesPerStatement) {
		if err := offer(ctx, tx, some); err != nil {
			return nil, fmt.Errorf("sendonce: enqueue: %w", err)
		}
	}
	return results, nil
}

// candidate is a valid notice, and where its answer goes.
type candidate struct {
	notice.Notice
	result *Result
}

func offer(ctx context.Context, tx Querier, candidates []candidate) error {
	payload, err := json.Marshal(candidates)
	if err != nil {
		return err
	}
	rows, err := tx.Query(ctx, `SELECT id, status, coalesce(problem, '') FROM sendonce.enqueue($1::text::jsonb)`, string(payload))
	if err != nil {
		return err
	}
	// CollectRows reads to the end, so outside a transaction it also sees a failed commit.
	results, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Result])
	if err != nil {
		return err
	}
	for i, result := range results {
		*candidates[i].result = result
	}
	return nil
}
