// Package enqueue lets a Go order service offer notices inside its own
// transaction, so that a shipment and its text commit or roll back together.
// Tx and ManyTx take a pgx transaction; SQLTx and ManySQLTx take one of database/sql.
//
// The service's database role needs one grant:
//
//	GRANT EXECUTE ON FUNCTION sendonce.enqueue TO order_service;
package enqueue

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/intake"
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
	Repeated Status = "repeated" // The id is stored with the same number (with none, address), brand and text, or template and data.
	Conflict Status = "conflict" // The id is stored, and one of those fields differs.
	Invalid  Status = "invalid"
)

// Result is the answer to one offer.
type Result struct {
	ID     string
	Status Status
	// Problem names the field and the cause of a Conflict or an Invalid.
	// It holds no phone number, address or text.
	Problem string
}

// Tx offers one notice. The error is for database failures only: a bad notice
// gives a Result and leaves the transaction usable.
func Tx(ctx context.Context, tx Querier, n notice.Notice) (Result, error) {
	return offerOne(ctx, intake.On(tx), n)
}

// ManyTx offers any number of notices and answers in their order.
// A bad notice does not stop the rest.
func ManyTx(ctx context.Context, tx Querier, notices []notice.Notice) ([]Result, error) {
	return offerMany(ctx, intake.On(tx), notices)
}

func offerOne(ctx context.Context, query intake.Query, n notice.Notice) (Result, error) {
	results, err := offerMany(ctx, query, []notice.Notice{n})
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}

func offerMany(ctx context.Context, query intake.Query, notices []notice.Notice) ([]Result, error) {
	offers := make([]intake.Offer, len(notices))
	for i, n := range notices {
		offers[i] = intake.Check(n)
	}
	stored, err := intake.Store(ctx, query, intake.Waiting, offers)
	if err != nil {
		return nil, fmt.Errorf("sendonce: enqueue: %w", err)
	}
	results := make([]Result, len(stored))
	for i, result := range stored {
		results[i] = Result{ID: result.ID, Status: Status(result.Status), Problem: result.Problem}
	}
	return results, nil
}
