package postgres

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
)

// JobBatch starts a batch that moves jobs on, and does not wait for the disk. A job is only a wake-up,
// so a crash that forgets the change only has it run again.
func JobBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT concat(` + PlanByKey + `, set_config('synchronous_commit', 'off', true))`)
	return batch
}

// Fetch is River's own fetch, in a JobBatch. Left to itself, Postgres would plan each fetch anew, and hash the whole table to update a few jobs.
func (d *RiverDriver) Fetch(ctx context.Context, params *riverdriver.JobGetAvailableParams) (*riverdriver.JobGetAvailableResult, error) {
	return d.UnwrapExecutor(jobBatches{pool: d.pool}).JobGetAvailable(ctx, params)
}

// jobBatches runs each query in a JobBatch of its own. It poses as a transaction, because River's driver takes nothing else in a pool's place.
type jobBatches struct {
	pgx.Tx
	pool *pgxpool.Pool
}

func (jobBatches) Conn() *pgx.Conn { return nil }

func (b jobBatches) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	batch := JobBatch()
	batch.Queue(sql, args...)
	results := b.pool.SendBatch(ctx, batch)
	_, _ = results.Exec() // Query repeats its error.
	rows, err := results.Query()
	if err != nil {
		return nil, cmp.Or(err, results.Close())
	}
	return batchRows{rows, results}, nil
}

// batchRows are the rows of a batch's last statement. They hold only if the commit that follows them succeeds.
type batchRows struct {
	pgx.Rows
	batch pgx.BatchResults
}

func (r batchRows) Err() error { return cmp.Or(r.Rows.Err(), r.batch.Close()) }
func (r batchRows) Close()     { _ = r.batch.Close() }
