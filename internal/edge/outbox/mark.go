package outbox

import (
	"context"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
)

// markRefused names each refused row's problem. It is a transaction of its own, so its failure
// undoes no delete: the rows stay as they were, and a later sweep tries again.
// A row that was mended since it was read is left alone.
func (r *relay) markRefused(ctx context.Context, rows []row) {
	var ids []int64
	var versions, problems []string
	for _, one := range rows {
		if one.problem != "" {
			ids, versions, problems = append(ids, one.id), append(versions, one.version), append(problems, one.problem)
		}
	}
	if len(ids) == 0 {
		return
	}
	marked, _ := r.pool.Query(ctx, `
		WITH unchanged AS (
			SELECT o.id, refusal.problem
			FROM sendonce_outbox o JOIN unnest($1::bigint[], $2::text[], $3::text[]) AS refusal (id, version, problem) USING (id)
			WHERE o.xmin::text = refusal.version AND o.problem IS DISTINCT FROM refusal.problem
			FOR UPDATE OF o SKIP LOCKED
		)
		UPDATE sendonce_outbox o SET problem = unchanged.problem FROM unchanged WHERE o.id = unchanged.id RETURNING o.id`,
		ids, versions, problems)
	switch markedIDs, err := pgx.CollectRows(marked, pgx.RowTo[int64]); {
	case err != nil && ctx.Err() == nil:
		r.markComplaint.Do(func() {
			r.log.Error("cannot mark refused outbox rows; they stay untouched", zap.Int64("first_row", ids[0]), zap.Int("rows", len(ids)), zap.Error(err))
		})
	case len(markedIDs) > 0:
		// A problem can quote a piece of its payload, so it stays out of the log.
		r.log.Warn("outbox rows were refused; `sendonce outbox` says why", zap.Int64s("rows", markedIDs))
	}
}
