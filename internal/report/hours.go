package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/readback"
)

// Hour counts the notices that closed in one hour, by their present state. It leaves out those that had nothing to send.
type Hour struct {
	Start       time.Time
	Accepted    int64
	Delivered   int64
	Undelivered int64
	NotSent     int64
}

// LastDay returns 24 hours, oldest first. The last is the present one.
func (r Reader) LastDay(ctx context.Context) ([]Hour, error) {
	rows, _ := r.pool.Query(ctx, `
		SELECT start,
			coalesce(sum(notices) FILTER (WHERE state = 'accepted'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'delivered'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'undelivered'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'not_sent' AND NOT `+readback.Silent+`), 0)::bigint
		FROM generate_series(date_bin('1 hour', now(), 'epoch') - interval '23 hours', now(), '1 hour') AS start
		LEFT JOIN sendonce.total_by_period n ON date_bin('1 hour', period, 'epoch') = start
		GROUP BY start ORDER BY start`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Hour])
}
