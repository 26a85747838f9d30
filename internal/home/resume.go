package home

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// This file holds what a person can say of a ledger that has moved.

// ErrMoved refuses a plain resume.
const ErrMoved = lifecycle.Refusal("this ledger has moved, so a person must say what it is: " + choices)

const choices = "`sendonce resume --real` if it is the one that texts customers, or `sendonce resume --copy` if it is a copy, as for staging"

// Real is a person's word that this ledger is the one that texts customers.
type Real struct {
	By string
	// Since replaces the mark, if it is earlier.
	Since time.Time
	// NothingLost skips the catch-up.
	NothingLost bool
}

// DeclareReal starts a catch-up that no stray can stop, or ends the halt at once if nothing was lost.
func (h Store) DeclareReal(ctx context.Context, word Real) (Standing, error) {
	return h.change(ctx, func(tx pgx.Tx, locked Standing) error {
		batch := &pgx.Batch{}
		if word.NothingLost {
			batch.Queue(dropOpenGapSQL)
		} else {
			mark, forgot := locked.Mark, ByMove
			if !word.Since.IsZero() && word.Since.Before(mark) {
				mark = word.Since
			} else if locked.Halt != notice.WaitMoved {
				forgot = ""
			}
			batch.Queue(restartGapSQL, mark, "", forgot, postgres.Clean(word.By))
			batch.Queue(`UPDATE sendonce.reply_reading SET read_to = $1, cursor = '' WHERE read_to > $1`, mark)
		}
		batch.Queue(settleSQL + `, addresses = '{}', refused = '{}', alive_at = now()`)
		return tx.SendBatch(ctx, batch).Close()
	})
}

const dropOpenGapSQL = `WITH unread AS (DELETE FROM sendonce.gap_reading) DELETE FROM sendonce.gap WHERE ended_at IS NULL`

// DeclareCopy makes this a ledger of its own, and returns how many open notices it canceled. If it fails, it is safe to repeat.
func (h Store) DeclareCopy(ctx context.Context, by string) (canceled int, err error) {
	// The ledger is marked as moved first, so that no catch-up can end and let notices go before all of them are canceled.
	_, err = h.change(ctx, func(tx pgx.Tx, locked Standing) error {
		if locked.Halt == "" {
			return lifecycle.Refusal("this ledger has not moved, so it may be the real one, and nothing was canceled")
		}
		_, err := tx.Exec(ctx, restartGapSQL, locked.Mark, cmp.Or(locked.Moved, ToAnotherHome), ByMove, "")
		return err
	})
	if err != nil {
		return 0, err
	}
	if canceled, err = h.disown(ctx, by); err != nil {
		return canceled, err
	}
	_, err = h.change(ctx, func(tx pgx.Tx, _ Standing) error {
		batch := &pgx.Batch{}
		rivertable.QueueDropWebhooks(batch)
		batch.Queue(`WITH unread AS (DELETE FROM sendonce.gap_reading) DELETE FROM sendonce.gap`)
		batch.Queue(settleSQL + `, addresses = '{}', refused = refused || outlets, outlets = '{}', alive_at = now()`)
		// This time is part of the installation's name, so the copy gets PagerDuty keys of its own.
		batch.Queue(`UPDATE sendonce.heartbeat SET since = now() WHERE name = 'reconciler'`)
		return tx.SendBatch(ctx, batch).Close()
	})
	return canceled, err
}
