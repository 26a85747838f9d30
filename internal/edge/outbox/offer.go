package outbox

import (
	"context"
	"errors"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/intake"
)

// outcome sorts a batch's rows by what the ledger said of them.
type outcome struct {
	// saved rows are in the ledger. Busy ones have an id that an open transaction has offered.
	saved, busy []int64
	refused     []refusal
}

func (o *Outbox) offer(ctx context.Context, rows []row) (sorted outcome, err error) {
	offers := make([]intake.Offer, len(rows))
	for i, r := range rows {
		offers[i] = r.offer
	}
	results, err := o.save(ctx, offers)
	if err != nil {
		return sorted, err
	}
	for i, result := range results {
		switch result.Status {
		case intake.Created, intake.Repeated:
			sorted.saved = append(sorted.saved, rows[i].id)
		case intake.Busy:
			sorted.busy = append(sorted.busy, rows[i].id)
		default:
			sorted.refused = append(sorted.refused, refusal{rows[i], result.Problem})
		}
	}
	return sorted, nil
}

// save commits the notices. If Postgres rejects the data itself, waiting will not help,
// so it halves the batch until the notice at fault stands alone and blocks no other.
func (o *Outbox) save(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
	results, err := o.store.Offer(ctx, offers, 0)
	rejection, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !pgerrcode.IsDataException(rejection.Code) {
		return results, err
	}
	if len(offers) == 1 {
		// Postgres's message can quote the text, and a problem goes out in a webhook.
		return []intake.Result{{Status: intake.Invalid, Problem: "the ledger's database cannot store it: SQLSTATE " + rejection.Code}}, nil
	}
	first, err := o.save(ctx, offers[:len(offers)/2])
	if err != nil {
		return nil, err
	}
	second, err := o.save(ctx, offers[len(offers)/2:])
	return append(first, second...), err
}
