package customer

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// ReplyReading is how far one sender's replies have been read from the gateway's log.
type ReplyReading struct {
	// ReadTo is the time up to which they have been read. For a new sender it is a day ago, or the ledger's mark if that is earlier.
	ReadTo time.Time
	// BegunAt is when the present read began, and Cursor where it goes on if it takes several passes.
	BegunAt time.Time
	Cursor  string
	Failing bool
}

// replyLease keeps overlapping passes from repeating a slow read. It is also how long a read that died holds up
// the next, so it is no longer than a read can take: one interval, and the two requests that every read may make.
func (s Store) replyLease() time.Duration {
	return min(s.ledger.Timing().ReconcileEvery+2*s.ledger.Timing().LookupTimeout(), 30*time.Second)
}

// ClaimReplyReading lets one replica read a sender's replies, once the pause since the last try is over. A read that failed or is unfinished
// has its own pause.
func (s Store) ClaimReplyReading(ctx context.Context, sender string, pause, unfinishedPause time.Duration) (ReplyReading, bool, error) {
	rows, _ := s.pool.Query(ctx, `INSERT INTO sendonce.reply_reading AS r (sender, read_to) SELECT $1, least(now() - interval '1 day', mark) FROM sendonce.standing
		ON CONFLICT (sender) DO UPDATE SET tried_at = now(), busy = true, begun_at = CASE r.cursor WHEN '' THEN now() ELSE r.begun_at END
		WHERE r.tried_at <= now() - CASE WHEN r.cursor = '' AND NOT r.failing THEN $2::interval ELSE $3::interval END
			AND (NOT r.busy OR r.tried_at <= now() - $4::interval)
		RETURNING read_to, begun_at, cursor, failing`, sender, pause, unfinishedPause, s.replyLease())
	reading, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[ReplyReading])
	if errors.Is(err, pgx.ErrNoRows) {
		return reading, false, nil
	}
	return reading, err == nil, err
}

// EndReplyReading stores where a claimed read has got to, unless another has got further.
func (s Store) EndReplyReading(ctx context.Context, sender string, reading ReplyReading) error {
	_, err := s.pool.Exec(ctx, `UPDATE sendonce.reply_reading SET read_to = $2, begun_at = $3, cursor = $4, failing = $5, busy = false, ever_read = ever_read OR $2 = $3,
		failing_since = CASE WHEN $5 THEN coalesce(failing_since, now()) END WHERE sender = $1 AND read_to <= $2`,
		sender, reading.ReadTo, reading.BegunAt, reading.Cursor, reading.Failing)
	return err
}

// RepliesReadTo returns the time up to which a sender's replies have been read, or zero.
func (s Store) RepliesReadTo(ctx context.Context, sender string) (readTo time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT max(read_to) FROM sendonce.reply_reading WHERE sender = $1`, sender).Scan(postgres.Instant(&readTo))
	return readTo, err
}

// RepliesEverRead returns Postgres's time, and whether a read has ever been completed for a sender whose name has that prefix.
func (s Store) RepliesEverRead(ctx context.Context, prefix string) (now time.Time, ever bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT now(), EXISTS (SELECT FROM sendonce.reply_reading WHERE starts_with(sender, $1) AND ever_read)`, prefix).Scan(&now, &ever)
	return now, ever, err
}
