package outbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/rivertable"
)

// refusal is a row that the ledger did not take, and why.
type refusal struct {
	row
	problem string
}

// markRefused names each refused row's problem. It is a transaction of its own, so its failure
// undoes no delete: the rows stay as they were, and a later sweep tries again.
func (r *relay) markRefused(ctx context.Context, in table, refusals []refusal) {
	if len(refusals) == 0 {
		return
	}
	var marked []int64
	switch err := pgx.BeginTxFunc(ctx, r.pool, pgx.TxOptions{BeginQuery: beginBatch}, func(tx pgx.Tx) (err error) {
		marked, err = r.mark(ctx, tx, in, refusals)
		return err
	}); {
	case err != nil && ctx.Err() == nil:
		r.markComplaint.Do(func() {
			r.log.Error("cannot mark refused outbox rows; they stay untouched",
				zap.Int64("first_row", refusals[0].id), zap.Int("rows", len(refusals)), zap.Error(err))
		})
	case err == nil && len(marked) > 0:
		// A problem can quote a piece of its payload, so it stays out of the log.
		r.log.Warn("outbox rows were refused; `sendonce outbox` says why", zap.Int64s("rows", marked))
	}
}

// mark leaves alone a row that was mended since it was read, or that has this problem already.
// The webhooks are written before the marks commit, so a crash repeats an event and never loses one.
func (r *relay) mark(ctx context.Context, tx pgx.Tx, in table, refusals []refusal) (marked []int64, err error) {
	var ids []int64
	var versions, problems []string
	byID := map[int64]refusal{}
	for _, one := range refusals {
		ids, versions, problems = append(ids, one.id), append(versions, one.version), append(problems, one.problem)
		byID[one.id] = one
	}
	rows, _ := tx.Query(ctx, `
		WITH unchanged AS (
			SELECT o.id, refusal.problem
			FROM `+string(in)+` o JOIN unnest($1::bigint[], $2::text[], $3::text[]) AS refusal (id, version, problem) USING (id)
			WHERE o.xmin::text = refusal.version AND o.problem IS DISTINCT FROM refusal.problem
			FOR UPDATE OF o SKIP LOCKED
		)
		UPDATE `+string(in)+` o SET problem = unchanged.problem FROM unchanged WHERE o.id = unchanged.id RETURNING o.id`,
		ids, versions, problems)
	if marked, err = pgx.CollectRows(rows, pgx.RowTo[int64]); err != nil {
		return nil, err
	}
	events := make([]rivertable.RefusedRow, len(marked))
	for i, id := range marked {
		events[i] = byID[id].event()
	}
	return marked, rivertable.Of(r.store).AnnounceRefusedRows(ctx, events)
}

// fieldName is what a misspelt field looks like. Any other name may be a number or a text in the wrong place.
var fieldName = regexp.MustCompile(`^[A-Za-z_-]{0,32}$`)

// event is the same for one row and problem, however often the row is read again.
func (r refusal) event() rivertable.RefusedRow {
	event := rivertable.RefusedRow{Row: r.id, WrittenAt: r.createdAt.UTC(), Problem: r.problem}
	if refused := r.offer.Refusal; refused != nil && !fieldName.MatchString(refused.Field) {
		event.Problem = "one of its fields " + refused.Problem
	}
	if r.offer.HasValidID() {
		event.NoticeID = r.offer.Notice.ID
	}
	event.Version = fmt.Sprintf("%.8x", sha256.Sum256([]byte(event.Problem)))
	return event
}
