package home

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// disownConcurrency is high because concurrent changes share statements.
const disownConcurrency = 500

const disownPage = 1000

// disown cancels every notice that is open now, and ends all follow-ups, whose polls could lead to a resend. It is for a copy of the ledger.
func (h Store) disown(ctx context.Context, by string) (canceled int, err error) {
	var last int64
	if err := h.pool.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM sendonce.notice`).Scan(&last); err != nil {
		return 0, err
	}
	for {
		open, err := h.ledger.Select(ctx, ledger.AtSeqs(`SELECT seq FROM sendonce.open WHERE seq <= $1 ORDER BY seq LIMIT $2`), last, disownPage)
		if err != nil {
			return canceled, err
		}
		if len(open) == 0 {
			break
		}
		var changes errgroup.Group
		changes.SetLimit(disownConcurrency)
		for _, read := range open {
			changes.Go(func() error {
				_, err := h.ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error { e.Disown(by); return nil })
				return err
			})
		}
		if err := changes.Wait(); err != nil {
			return canceled, err
		}
		canceled += len(open)
	}
	batch := postgres.Durably()
	batch.Queue(`WITH ended AS (DELETE FROM sendonce.follow_up RETURNING seq) UPDATE sendonce.outcome
		SET unwanted = true, listed_as = nullif(state, 'delivered'), version = version + 1 WHERE seq IN (SELECT seq FROM ended)`)
	return canceled, h.pool.SendBatch(ctx, batch).Close()
}
