package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// PlanByKey is for statements that name their rows. They reach them through an index, whatever the statistics say, and keep their plans.
const PlanByKey = `set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
	set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
	set_config('max_parallel_workers_per_gather', '0', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

// ByKey sets PlanByKey for a transaction, which then waits only briefly for another that has written the same unique value.
const ByKey = `SELECT concat(` + PlanByKey + `, set_config('lock_timeout', '1s', true))`

// KeyedBatch starts a batch whose statements name their rows.
func KeyedBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	return batch
}

// Collect runs one query with those planner settings.
func Collect[Row any](ctx context.Context, pool *pgxpool.Pool, settings string, scan pgx.RowToFunc[Row], sql string, args ...any) (found []Row, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT concat(` + settings + `)`)
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err := pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	return found, nil
}
