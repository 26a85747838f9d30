package installation

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// rateSlack lets a post that was asked for a moment late use the time that passed, so that round trips cost no speed.
const rateSlack = 50 * time.Millisecond

// ReserveRate books the next span of a route's time for one post, and returns how long to wait for it.
// It books nothing, and returns false, if that would be longer than patience.
func (s Store) ReserveRate(ctx context.Context, route string, span, patience time.Duration) (wait time.Duration, booked bool, err error) {
	batch := &pgx.Batch{}
	// The commit need not be durable, as a booking that is lost in a crash does no harm.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`INSERT INTO sendonce.route_rate AS r VALUES ($1, now() + $2::interval)
		ON CONFLICT (route) DO UPDATE SET next_at = greatest(r.next_at, now() - $4::interval) + $2 WHERE r.next_at < now() + $3::interval
		RETURNING next_at - $2 - clock_timestamp()`, route, span, patience, rateSlack).QueryRow(func(row pgx.Row) error { return row.Scan(&wait) })
	if err = s.send(ctx, batch); errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return wait, err == nil, err
}
