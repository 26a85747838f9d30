package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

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

const hasRecipient = `n.recipient = ANY(@to)`

// ForgetNumbers cancels the open notices to those numbers, and erases what is personal from the closed ones.
func (l *Ledger) ForgetNumbers(ctx context.Context, numbers []string, by string) (Forgotten, error) {
	return l.forget(ctx, hasRecipient, pgx.NamedArgs{"to": numbers}, by)
}

// ForgetAddress is ForgetNumbers for the notices that have that email address.
func (l *Ledger) ForgetAddress(ctx context.Context, address, by string) (Forgotten, error) {
	return l.forget(ctx, hasEmail, pgx.NamedArgs{"email": postgres.Clean(address)}, by)
}

// NumbersBeside returns the numbers of the notices that have that email address.
func (l *Ledger) NumbersBeside(ctx context.Context, address string) ([]string, error) {
	rows, _ := l.pool.Query(ctx, `SELECT DISTINCT recipient FROM sendonce.notice n WHERE recipient IS NOT NULL AND `+hasEmail, pgx.NamedArgs{"email": postgres.Clean(address)})
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// withPredecessors adds to a customer's notices those that they were resent from. One that went to a mistyped number holds the same words.
func withPredecessors(customer string) string {
	return `n.id = ANY(ARRAY(WITH RECURSIVE theirs AS (
			SELECT id, resend_of FROM sendonce.notice n WHERE ` + customer + `
			UNION SELECT p.id, p.resend_of FROM theirs JOIN sendonce.notice p ON p.id = theirs.resend_of
		) SELECT id FROM theirs)) AND num_nonnulls(n.recipient, n.email) > 0`
}

func (l *Ledger) forget(ctx context.Context, customer string, args pgx.NamedArgs, by string) (result Forgotten, err error) {
	customer = withPredecessors(customer)
	stopped := map[string]bool{}
	for {
		canceled, err := l.cancelOpen(ctx, customer, args, by, stopped)
		if result.Canceled += canceled; err != nil {
			return result, err
		}

		var erased int
		batch := postgres.Durably()
		theirs := `SELECT seq FROM sendonce.notice n WHERE ` + customer
		queueErase(batch, &erased, eraseSQL(theirs, theirs), args)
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
		rows, _ := l.pool.Query(ctx, `SELECT id FROM sendonce.entry n WHERE `+customer+` AND `+erasable+` IS NOT TRUE ORDER BY seq`, args)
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

// StoredForms returns the recipients that stand for a number, and the ids of the notices that are Similar.
func (l *Ledger) StoredForms(ctx context.Context, number string, otherForms []string) (forms, similar []string, err error) {
	forms = append(phone.Spellings(number), otherForms...)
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
