package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Trial is a batch of changes that can be written more than once.
type Trial []*save

// NewTrial fixes the version that each change will get.
func NewTrial(entries []*lifecycle.Entry) (calls Trial) {
	for _, e := range entries {
		calls = append(calls, newSave(e))
	}
	sortBySeq(calls)
	return calls
}

// Linger is how long the next batch would wait after this one.
func (calls Trial) Linger() time.Duration { return lingerAfterSaves(calls) }

// Write stores the changes in tx, with or without the short statements. It counts those that won, and those that a short statement wrote.
func (calls Trial) Write(ctx context.Context, tx pgx.Tx, short bool) (won, shortly int, err error) {
	guards, effects := &pgx.Batch{}, &pgx.Batch{}
	w := newWriting(guards, calls, short)
	if err := tx.SendBatch(ctx, guards).Close(); err != nil {
		return 0, 0, err
	}
	for _, call := range calls {
		if call.won {
			won++
		}
		if call.written {
			shortly++
		}
	}
	w.queueEffects(effects)
	return won, shortly, tx.SendBatch(ctx, effects).Close()
}
