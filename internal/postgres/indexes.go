package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ReindexLeftovers names the invalid indexes that an interrupted REINDEX CONCURRENTLY has left in our schema.
// No read uses one, and every write pays for it.
func ReindexLeftovers(ctx context.Context, pool *pgxpool.Pool) ([]string, error) {
	rows, _ := pool.Query(ctx, `
		SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid
		WHERE relnamespace = to_regnamespace('sendonce') AND NOT indisvalid AND relname ~ '_cc(new|old)\d*$'
			AND NOT EXISTS (SELECT FROM pg_stat_progress_create_index WHERE datname = current_database() AND relid = indrelid)
		ORDER BY relname`) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
