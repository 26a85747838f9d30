package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// ErrKeyLost means that the opt-outs can be neither read nor changed. Texts wait meanwhile.
var ErrKeyLost = errors.New("the key to the opt-outs is lost or changed, so no number can be checked and texts wait; " +
	"restore the table sendonce.opt_out_key from a backup")

// soundKey is read once for a whole statement. It is NULL if the key is lost.
const soundKey = `(SELECT sendonce.sound_key())`

// sendingKey is also NULL while a keyword that came during the loss has yet to be applied.
const sendingKey = `(SELECT sendonce.sending_key())`

// sendAfterKeywords is send for a batch that reads the opt-outs. It first applies the keywords that came while the key was lost.
func (l *Ledger) sendAfterKeywords(ctx context.Context, batch *pgx.Batch) error {
	var due bool
	err := l.pool.QueryRow(ctx, `SELECT `+sendingKey+` IS NULL AND `+soundKey+` IS NOT NULL`).Scan(&due)
	if err == nil && due {
		err = l.Hear(ctx)
	}
	if err != nil {
		return err
	}
	return l.send(ctx, batch)
}

// CheckOptOutKey returns ErrKeyLost unless the key is the one that made every stored opt-out.
func (l *Ledger) CheckOptOutKey(ctx context.Context) error {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	return l.send(ctx, batch)
}

func queueKeyCheck(batch *pgx.Batch) {
	batch.Queue(`SELECT sendonce.sound_key() IS NULL`).QueryRow(func(row pgx.Row) error {
		var lost bool
		if err := row.Scan(&lost); err != nil || !lost {
			return err
		}
		return ErrKeyLost
	})
}
