package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Forgotten says what Forget did.
type Forgotten struct {
	Canceled int `json:"canceled"`
	Erased   int `json:"erased"`
	// Replies counts the customer's replies that were erased.
	Replies int `json:"replies,omitempty"`
	// Left names the notices that are still open. Their lookups need the number and text.
	Left []string `json:"left"`
	// Similar names the notices that were not touched because they may be another person's: their
	// number is this one with more digits, as the first release misread some, and is valid too.
	Similar []string `json:"similar,omitempty"`
}

// Forget cancels a number's open notices, and erases what is personal from its closed ones and its replies.
// It also finds the forms in which the first release stored the number, and any others that are given.
func (l *Ledger) Forget(ctx context.Context, number, by string, otherForms ...string) (Forgotten, error) {
	to, similar, err := l.storedForms(ctx, number, otherForms)
	if err != nil {
		return Forgotten{}, err
	}
	result, err := l.forget(ctx, `n.recipient = ANY(@to)`, pgx.NamedArgs{"to": to}, to, by)
	result.Similar = similar
	return result, err
}

// ForgetAddress is Forget for the notices that have that email address. They lose their numbers too, and those numbers their replies.
func (l *Ledger) ForgetAddress(ctx context.Context, address, by string) (Forgotten, error) {
	args := pgx.NamedArgs{"email": clean(address)}
	rows, _ := l.pool.Query(ctx, `SELECT DISTINCT recipient FROM sendonce.notice n WHERE recipient IS NOT NULL AND `+hasEmail, args)
	numbers, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return Forgotten{}, err
	}
	return l.forget(ctx, hasEmail, args, numbers, by)
}

func (l *Ledger) forget(ctx context.Context, customer string, args pgx.NamedArgs, numbers []string, by string) (result Forgotten, err error) {
	// Replies go first, because an erased notice no longer leads from an address to a number.
	if result.Replies, err = l.ForgetReplies(ctx, numbers...); err != nil {
		return result, err
	}
	stopped := map[string]bool{}
	for {
		canceled, err := l.cancelOpen(ctx, customer, args, by, stopped)
		if result.Canceled += canceled; err != nil {
			return result, err
		}

		var erased int
		batch := durably()
		batch.Queue(`WITH erased AS (`+erase+` WHERE `+customer+` AND `+erasable+` RETURNING 1) SELECT count(*) FROM erased`, args).
			QueryRow(func(row pgx.Row) error { return row.Scan(&erased) })
		batch.Queue(`SELECT id FROM sendonce.notice n WHERE `+customer+` ORDER BY seq`, args).Query(func(rows pgx.Rows) (err error) {
			result.Left, err = pgx.CollectRows(rows, pgx.RowTo[string])
			return err
		})
		err = l.send(ctx, batch)
		// A closed notice can get a resend or a mail right up to its erasure.
		if result.Erased += erased; err != nil || !slices.ContainsFunc(result.Left, func(id string) bool { return !stopped[id] }) {
			return result, err
		}
	}
}

// cancelOpen stops the customer's open notices, adds them to stopped, and returns how many of them that closed.
// It lists them until none is new, because one that fails meanwhile gets a resend or a mail.
func (l *Ledger) cancelOpen(ctx context.Context, customer string, args pgx.NamedArgs, by string, stopped map[string]bool) (canceled int, err error) {
	for {
		rows, _ := l.pool.Query(ctx, `SELECT id FROM sendonce.notice n WHERE `+customer+` AND `+erasable+` IS NOT TRUE ORDER BY seq`, args)
		open, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if open = slices.DeleteFunc(open, func(id string) bool { return stopped[id] }); err != nil || len(open) == 0 {
			return canceled, err
		}
		for _, id := range open {
			entry, err := l.Change(ctx, id, func(e *lifecycle.Entry) error {
				e.Stop(notice.Canceled, "the customer asked to be forgotten", by)
				return nil
			})
			if err != nil {
				return canceled, err
			}
			if stopped[id] = true; entry.State == notice.NotSent {
				canceled++
			}
		}
	}
}

// storedForms returns the recipients that stand for a number, and the ids of the notices that are Similar.
func (l *Ledger) storedForms(ctx context.Context, number string, otherForms []string) (forms, similar []string, err error) {
	forms = append(phone.Forms(number), otherForms...)
	// A colon sorts just after the digit 9, so the range holds every longer number with this prefix.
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
