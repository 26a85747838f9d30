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
