package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Hour counts the notices that closed in one hour, by their present state.
type Hour struct {
	Start       time.Time
	Accepted    int64
	Delivered   int64
	Undelivered int64
	NotSent     int64
}

// LastDay returns 24 hours, oldest first. The last is the present one.
func (l *Ledger) LastDay(ctx context.Context) ([]Hour, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT start,
			coalesce(sum(notices) FILTER (WHERE state = 'accepted'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'delivered'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'undelivered'), 0)::bigint,
			coalesce(sum(notices) FILTER (WHERE state = 'not_sent'), 0)::bigint
		FROM generate_series(date_bin('1 hour', now(), 'epoch') - interval '23 hours', now(), '1 hour') AS start
		LEFT JOIN sendonce.tally ON date_bin('1 hour', period, 'epoch') = start
		GROUP BY start ORDER BY start`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Hour])
}

// CompactTally adds up the tally's differences, and merges all periods, brands and routes older than a day.
// It touches only rows that it can merge, so an idle ledger writes nothing.
func (l *Ledger) CompactTally(ctx context.Context) error {
	_, err := l.pool.Exec(ctx, `
		WITH line AS (
			SELECT ctid, state, reason, CASE WHEN young THEN period ELSE 'epoch' END AS period,
				CASE WHEN young THEN brand END AS brand, CASE WHEN young THEN route END AS route
			FROM sendonce.tally, LATERAL (SELECT period > now() - interval '25 hours') AS age (young)
			WHERE (SELECT pg_try_advisory_xact_lock('sendonce.tally'::regclass::oid::integer, 0))
		), crowded AS (
			SELECT ctid AS line, period, brand, route, count(*) OVER (PARTITION BY period, state, reason, brand, route) AS lines FROM line
		), taken AS (
			DELETE FROM sendonce.tally USING crowded WHERE tally.ctid = crowded.line AND crowded.lines > 1
			RETURNING crowded.period, tally.state, tally.reason, crowded.brand, crowded.route, tally.notices, tally.last_at
		)
		INSERT INTO sendonce.tally (period, state, reason, brand, route, notices, last_at)
		SELECT period, state, reason, brand, route, sum(notices), CASE WHEN every(last_at IS NOT NULL) THEN max(last_at) END
		FROM taken GROUP BY 1, 2, 3, 4, 5 HAVING sum(notices) <> 0`)
	return err
}
