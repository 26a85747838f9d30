package customer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const hasRecipient = `n.recipient = ANY(@to)`

// numbersBeside returns the numbers of the notices that have that email address.
func (s Store) numbersBeside(ctx context.Context, address string) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT recipient FROM sendonce.notice n WHERE recipient IS NOT NULL AND `+readback.HasEmail, pgx.NamedArgs{"email": postgres.Clean(address)})
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// withPredecessors widens a condition on a customer's notices to the notices that they were resent from.
// A predecessor holds the customer's words even if it went to a mistyped number.
func withPredecessors(customer string) string {
	return `n.id = ANY(ARRAY(WITH RECURSIVE theirs AS (
			SELECT id, resend_of FROM sendonce.notice n WHERE ` + customer + `
			UNION SELECT p.id, p.resend_of FROM theirs JOIN sendonce.notice p ON p.id = theirs.resend_of
		) SELECT id FROM theirs)) AND num_nonnulls(n.recipient, n.email) > 0`
}

// forgetNotices cancels the open notices that meet the condition, and erases what is personal from the closed ones.
func (s Store) forgetNotices(ctx context.Context, customer string, args pgx.NamedArgs, by string) (result Forgotten, err error) {
	customer = withPredecessors(customer)
	stopped := map[string]bool{}
	for {
		canceled, err := s.cancelOpen(ctx, customer, args, by, stopped)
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
		err = s.pool.SendBatch(ctx, batch).Close()
		// A closed notice can get a resend or a mail right up to its erasure.
		if result.Erased += erased; err != nil || !slices.ContainsFunc(result.Left, func(id string) bool { return !stopped[id] }) {
			return result, err
		}
	}
}

// cancelOpen stops the customer's open notices, adds them to stopped, and returns how many of them that closed.
// It lists them again until it finds no new one, because a notice that fails meanwhile can get a resend or a mail.
func (s Store) cancelOpen(ctx context.Context, customer string, args pgx.NamedArgs, by string, stopped map[string]bool) (canceled int, err error) {
	for {
		rows, _ := s.pool.Query(ctx, `SELECT id FROM sendonce.entry n WHERE `+customer+` AND `+erasable+` IS NOT TRUE ORDER BY seq`, args)
		open, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if open = slices.DeleteFunc(open, func(id string) bool { return stopped[id] }); err != nil || len(open) == 0 {
			return canceled, err
		}
		for _, id := range open {
			entry, err := s.ledger.Change(ctx, id, func(e *lifecycle.Entry) error {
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
func (s Store) storedForms(ctx context.Context, number string, otherForms []string) (forms, similar []string, err error) {
	forms = append(phone.Spellings(number), otherForms...)
	// A colon sorts just after the digit 9, so the range holds every longer number with this prefix.
	rows, _ := s.pool.Query(ctx, `SELECT id, recipient FROM sendonce.notice WHERE recipient > $1 AND recipient < $1 || ':' ORDER BY seq`, number)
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
