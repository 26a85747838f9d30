package customer

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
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
	// Replies counts the customer's replies that were erased.
	Replies int `json:"replies,omitempty"`
}

// Forget cancels a phone's open notices, and erases what is personal from its closed ones and its replies. Opt-outs stay.
// It finds every spelling of the number, and any other forms that are given.
func (s Store) Forget(ctx context.Context, number, by string, otherForms ...string) (done Forgotten, err error) {
	forms, similar, err := s.storedForms(ctx, number, otherForms)
	if err != nil {
		return done, err
	}
	replies, err := s.forgetReplies(ctx, []string{number}, forms)
	if err != nil {
		return done, err
	}
	done, err = s.forgetNotices(ctx, hasRecipient, pgx.NamedArgs{"to": forms}, by)
	done.Replies, done.Similar = replies, similar
	return done, err
}

// ForgetAddress is Forget for the notices that have that email address. They lose their numbers too, and those numbers their replies.
func (s Store) ForgetAddress(ctx context.Context, address, by string) (done Forgotten, err error) {
	numbers, err := s.numbersBeside(ctx, address)
	if err != nil {
		return done, err
	}
	// Replies go first, because an erased notice no longer leads from an address to a number.
	replies, err := s.forgetReplies(ctx, numbers, phone.Spellings(numbers...))
	if err != nil {
		return done, err
	}
	done, err = s.forgetNotices(ctx, readback.HasEmail, pgx.NamedArgs{"email": postgres.Clean(address)}, by)
	done.Replies = replies
	return done, err
}

// forgetReplies also remembers the numbers' digests, for the replies that were sent before now and are heard later.
func (s Store) forgetReplies(ctx context.Context, numbers, forms []string) (erased int, err error) {
	_, err = s.change(ctx, "", func(c *change) error {
		if _, err := c.Exec(ctx, `INSERT INTO sendonce.forgotten SELECT DISTINCT sendonce.number_digest(`+ledger.DigestKey+`, unnest($1::text[])), $2::timestamptz
			ON CONFLICT (digest) DO UPDATE SET at = greatest(forgotten.at, excluded.at)`, numbers, c.stop(c.stamp).Said); err != nil {
			return err
		}
		tag, err := c.Exec(ctx, eraseReplies+`number = ANY($1)`, forms)
		erased = int(tag.RowsAffected())
		return err
	})
	return erased, err
}
