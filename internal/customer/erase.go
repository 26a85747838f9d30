package customer

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
)

// eraseSQL takes all that is personal from the closed notices and the unconfirmed mails whose seqs two queries select. Such a mail will never close, and needs no lookup.
// The rows stay for good, so where the customer was told, the history loses its waits and retries.
func eraseSQL(closed, mails string) string {
	return `WITH closed AS (
		UPDATE sendonce.outcome SET erased = true, version = version + 1 WHERE seq = ANY(ARRAY(` + closed + `)) AND NOT erased RETURNING seq, state
	), mails AS (
		UPDATE sendonce.open n SET version = version + 1 WHERE seq = ANY(ARRAY(` + mails + `)) AND ` + readback.MailInDoubt + ` RETURNING seq
	), thinned AS (
		DELETE FROM sendonce.event WHERE seq = ANY(ARRAY(SELECT seq FROM closed WHERE state IN ('accepted', 'delivered')))
			AND lines !~ '"by":|"reason":"(canceled|expired|absent)"|"state":"(accepted|delivered)"'
	), uncounted AS (
		DELETE FROM sendonce.counted WHERE ctid = ANY(ARRAY(SELECT c.ctid FROM sendonce.notice n, LATERAL (SELECT ctid FROM sendonce.counted
			WHERE customer = sendonce.customer_of(n.brand, n.channel, n.recipient, n.email) AND seq = n.seq OFFSET 0) c
			WHERE n.seq = ANY(ARRAY(SELECT seq FROM closed UNION ALL SELECT seq FROM mails))))
	) UPDATE sendonce.notice SET recipient = NULL, body = NULL, time_zone = NULL, email = NULL, data = NULL, metadata = NULL, locale = NULL, subject = NULL, mail_body = NULL, mail_html = NULL, erased_at = now()
	WHERE seq = ANY(ARRAY(SELECT seq FROM closed UNION ALL SELECT seq FROM mails))`
}

// erasable holds for an entry n that no longer needs its number, address or text.
const erasable = `(n.closed_at IS NOT NULL OR ` + readback.MailInDoubt + `)`

var eraseOldSQL = eraseSQL(`SELECT seq FROM sendonce.outcome WHERE closed_at < now() - $1::interval AND NOT erased ORDER BY closed_at LIMIT $2 FOR UPDATE SKIP LOCKED`,
	`SELECT seq FROM sendonce.open WHERE seq = ANY(ARRAY(
		SELECT seq FROM sendonce.in_doubt n WHERE `+readback.MailInDoubt+` AND email IS NOT NULL AND last_post_at < now() - $1::interval LIMIT $2)) FOR UPDATE SKIP LOCKED`)

// EraseOld takes what is personal from notices that closed longer ago than retain, up to limit of each kind.
// They keep their id, outcome and message id, so a late offer of the same id still sends nothing.
func (s Store) EraseOld(ctx context.Context, retain time.Duration, limit int) (erased int, err error) {
	batch := postgres.KeyedBatch()
	queueErase(batch, &erased, eraseOldSQL, retain, limit)
	if err := s.pool.SendBatch(ctx, batch).Close(); err != nil {
		return 0, err
	}
	return erased, nil
}

func queueErase(batch *pgx.Batch, erased *int, sql string, args ...any) {
	batch.Queue(sql, args...).Exec(func(tag pgconn.CommandTag) error {
		*erased = int(tag.RowsAffected())
		return nil
	})
}
