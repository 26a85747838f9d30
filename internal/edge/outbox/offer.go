package outbox

import (
	"context"
	"errors"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

// offer returns the ids of the rows whose notices the ledger holds, and gives the others their problem.
func (o *Outbox) offer(ctx context.Context, rows []row) (saved []int64, err error) {
	var notices []notice.Notice
	var offered []*row
	for i := range rows {
		if rows[i].problem == "" {
			notices, offered = append(notices, rows[i].notice), append(offered, &rows[i])
		}
	}
	results, err := o.save(ctx, notices)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if result.Status == enqueue.Created || result.Status == enqueue.Repeated {
			saved = append(saved, offered[i].id)
		} else {
			offered[i].problem = result.Problem
		}
	}
	return saved, nil
}

// save commits the notices. If Postgres rejects the data itself, waiting will not help,
// so it halves the batch until the notice at fault stands alone and blocks no other.
func (o *Outbox) save(ctx context.Context, notices []notice.Notice) ([]enqueue.Result, error) {
	results, err := enqueue.ManyTx(ctx, o.store.Pool(), notices)
	rejection, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !pgerrcode.IsDataException(rejection.Code) {
		return results, err
	}
	if len(notices) == 1 {
		return []enqueue.Result{{Status: enqueue.Invalid, Problem: "the ledger's database cannot store it: " + rejection.Message}}, nil
	}
	first, err := o.save(ctx, notices[:len(notices)/2])
	if err != nil {
		return nil, err
	}
	second, err := o.save(ctx, notices[len(notices)/2:])
	return append(first, second...), err
}
