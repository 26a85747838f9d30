package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// The digest goes too, since a phone number is easy to guess from one.
const erase = `UPDATE sendonce.notice SET recipient = NULL, body = NULL, twin = NULL, time_zone = NULL, version = version + 1,
	history = history || json_build_object('at', now(), 'state', state, 'reason', reason, 'note', 'Its number and text were erased.')::text || E'\n'`

// EraseOld takes the number and text from up to limit notices that closed longer ago than retain.
// They keep their id, outcome and message id, so a late offer of the same id still sends nothing.
func (l *Ledger) EraseOld(ctx context.Context, retain time.Duration, limit int) (int, error) {
	tag, err := l.pool.Exec(ctx, erase+` WHERE id = ANY(ARRAY(
		SELECT id FROM sendonce.notice WHERE closed_at < now() - $1::interval AND recipient IS NOT NULL
		ORDER BY closed_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, retain, limit)
	return int(tag.RowsAffected()), err
}

// Forgotten says what Forget did.
type Forgotten struct {
	Canceled int `json:"canceled"`
	Erased   int `json:"erased"`
	// Left names the notices that are still open. Their lookups need the number and text.
	Left []string `json:"left"`
	// Similar names the notices that were not touched because they may be another person's: their
	// number is this one with more digits, as the first release misread some, and is valid too.
	Similar []string `json:"similar,omitempty"`
}

// Forget cancels a number's open notices, and erases the number and text from its closed ones.
// It also finds the forms in which the first release stored the number, and any others that are given.
func (l *Ledger) Forget(ctx context.Context, number, by string, otherForms ...string) (Forgotten, error) {
	const openIDs = `SELECT id FROM sendonce.notice WHERE recipient = ANY($1) AND closed_at IS NULL ORDER BY seq`
	to, similar, err := l.storedForms(ctx, number, otherForms)
	result := Forgotten{Similar: similar}
	if err != nil {
		return result, err
	}
	rows, _ := l.pool.Query(ctx, openIDs, to)
	open, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return result, err
	}
	for _, id := range open {
		entry, err := l.Change(ctx, id, func(e *lifecycle.Entry) error {
			e.Stop(notice.Canceled, "the customer asked to be forgotten", by)
			return nil
		})
		if err != nil {
			return result, err
		}
		if entry.State == notice.NotSent {
			result.Canceled++
		}
	}

	batch := durably()
	batch.Queue(`WITH erased AS (`+erase+` WHERE recipient = ANY($1) AND closed_at IS NOT NULL RETURNING 1) SELECT count(*) FROM erased`, to).
		QueryRow(func(row pgx.Row) error { return row.Scan(&result.Erased) })
	batch.Queue(`SELECT id FROM sendonce.notice WHERE recipient = ANY($1) ORDER BY seq`, to).Query(func(rows pgx.Rows) (err error) {
		result.Left, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	err = l.send(ctx, batch)
	return result, err
}

// storedForms returns the recipients that stand for a number, and the ids of the notices that are Similar.
func (l *Ledger) storedForms(ctx context.Context, number string, otherForms []string) (forms, similar []string, err error) {
	forms = append(phone.Forms(number), otherForms...)
	// The colon follows the last digit, so the range holds every longer number.
	rows, _ := l.pool.Query(ctx, `SELECT id, recipient FROM sendonce.notice WHERE recipient > $1 AND recipient < $1 || ':' ORDER BY seq`, number)
	var id, longer string
	_, err = pgx.ForEachRow(rows, []any{&id, &longer}, func() error {
		switch extends, certain := phone.Extends(longer, number); {
		case slices.Contains(forms, longer):
		case certain:
			forms = append(forms, longer)
		case extends:
			similar = append(similar, id)
		}
		return nil
	})
	return forms, similar, err
}
