package ledger

import (
	"context"
	"time"
)

// erase takes all that is personal from a notice n. The digest goes too, since a phone number is easy to guess from one.
// The row stays for good, so where the customer was told, its history keeps only the last line and what a person or a deadline did.
const erase = `UPDATE sendonce.notice n SET recipient = NULL, body = NULL, twin = NULL, time_zone = NULL,
	email = NULL, data = NULL, locale = NULL, subject = NULL, mail_body = NULL, erased_at = now(), version = version + 1,
	history = CASE WHEN state IN ('accepted', 'delivered')
		THEN regexp_replace(history, '^(?![^\n]*("by":|"reason":"(canceled|expired|absent)"))[^\n]*\n(?=.)', '', 'gn') ELSE history END`

// mailInDoubt holds for a notice n that will never close, and needs no lookup.
const mailInDoubt = `n.state = 'unconfirmed' AND n.by_email`

// erasable holds for a notice n that no longer needs its number, address or text.
const erasable = `(n.closed_at IS NOT NULL OR ` + mailInDoubt + `)`

// EraseOld takes what is personal from notices that closed longer ago than retain, up to limit of each kind.
// They keep their id, outcome and message id, so a late offer of the same id still sends nothing.
func (l *Ledger) EraseOld(ctx context.Context, retain time.Duration, limit int) (int, error) {
	// Each kind has its own index.
	const first = ` LIMIT $2 FOR UPDATE SKIP LOCKED)`
	tag, err := l.pool.Exec(ctx, erase+` WHERE id = ANY(
		ARRAY(SELECT id FROM sendonce.notice WHERE closed_at < now() - $1::interval AND recipient IS NOT NULL ORDER BY closed_at`+first+` ||
		ARRAY(SELECT id FROM sendonce.notice WHERE closed_at < now() - $1::interval AND recipient IS NULL AND email IS NOT NULL ORDER BY closed_at`+first+` ||
		ARRAY(SELECT id FROM sendonce.notice n WHERE `+mailInDoubt+` AND email IS NOT NULL AND last_post_at < now() - $1::interval`+first+`)`,
		retain, limit)
	return int(tag.RowsAffected()), err
}
