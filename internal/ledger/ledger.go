// Package ledger is the truth about every notice, and holds the SQL that reads or changes it.
//
// Package lifecycle decides each change. It is stored in one transaction that is guarded by the version
// that was read, so of two racing changes one wins and the other is decided again on fresh facts.
package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Why a read or a change did not happen.
var (
	ErrNotFound    = errors.New("no notice has that id")
	ErrStale       = errors.New("the notice changed since it was read")
	ErrTwinInDoubt = errors.New("the same text to the same number is in doubt")
	ErrLocked      = errors.New("another transaction has locked the notice's row, so nothing was changed; try again")
)

// Ledger is safe for concurrent use, and fastest under it: concurrent calls share statements.
type Ledger struct {
	pool   *pgxpool.Pool
	timing lifecycle.Timing
	loads  batcher[*load]
	saves  batcher[*save]
	posted postedNotices
}

// New returns the ledger in pool's database.
func New(pool *pgxpool.Pool, timing lifecycle.Timing) *Ledger {
	l := &Ledger{pool: pool, timing: timing}
	l.loads.run, l.saves.run = l.loadAll, l.saveAll
	return l
}

// Timing returns the settings that the ledger was made with.
func (l *Ledger) Timing() lifecycle.Timing { return l.timing }

// Pool returns the ledger's database, for the doors and for River.
func (l *Ledger) Pool() *pgxpool.Pool { return l.pool }

// Change reads a notice, applies change and stores the result, starting again if another
// writer came between. An error from change stores nothing. A successor that the change
// makes or cancels is written in the same commit.
func (l *Ledger) Change(ctx context.Context, id string, change func(*lifecycle.Entry) error) (*lifecycle.Entry, error) {
	entry, err := l.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.ChangeFrom(ctx, entry, change)
}

// ChangeFrom is Change for a caller that has read the notice already.
func (l *Ledger) ChangeFrom(ctx context.Context, read *lifecycle.Entry, change func(*lifecycle.Entry) error) (*lifecycle.Entry, error) {
	entry := *read
	for {
		if err := change(&entry); err != nil {
			return nil, err
		}
		if entry.AffectsChain() {
			return l.changeInChain(ctx, entry.ID, change)
		}
		switch err := l.Save(ctx, &entry); {
		case err == nil:
			return &entry, nil
		case !errors.Is(err, ErrStale):
			return nil, err
		}
		fresh, err := l.Load(ctx, entry.ID)
		if err != nil {
			return nil, err
		}
		entry = *fresh
	}
}

// Adopt stores a receipt for the notice that was read.
func (l *Ledger) Adopt(ctx context.Context, read *lifecycle.Entry, evidence lifecycle.Evidence) (*lifecycle.Entry, error) {
	return l.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error { return e.Adopt(evidence) })
}

// Cancel forbids any further post of one notice, or of its automatic resend, and returns the one that it canceled.
// It shares statements with other calls, so it suits a large backlog.
func (l *Ledger) Cancel(ctx context.Context, id, by string) (*lifecycle.Entry, error) {
	canceled, _, err := l.CancelOrRepeat(ctx, id, by)
	return canceled, err
}

// CancelOrRepeat is Cancel, and reports whether that had been done already.
func (l *Ledger) CancelOrRepeat(ctx context.Context, id, by string) (canceled *lifecycle.Entry, repeat bool, err error) {
	var resent bool
	canceled, err = l.Change(ctx, id, func(e *lifecycle.Entry) (err error) {
		if resent = e.ResentAs != ""; !resent {
			err = e.Cancel(by)
		}
		repeat = len(e.Unsaved.Events) == 0
		return err
	})
	if err == nil && resent {
		_, err = l.ChangeChain(ctx, id, func(chain *lifecycle.Chain, e *lifecycle.Entry) (err error) {
			canceled, err = chain.Cancel(e, by)
			repeat = len(canceled.Unsaved.Events) == 0
			return err
		})
	}
	return canceled, repeat, err
}

// These settings make a statement reach its rows through an index, whatever the statistics say.
const (
	planByIndex = `set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)`
	// planByKey is for statements that name their rows, and lets them keep their plans.
	planByKey = planByIndex + `, set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		set_config('max_parallel_workers_per_gather', '0', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

	// ByKey also waits only briefly for an open transaction that has written the same unique value.
	ByKey = `SELECT concat(` + planByKey + `, set_config('lock_timeout', '1s', true))`
)

// byKey starts a batch whose statements name their rows.
func byKey() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	return batch
}

// collect runs one query with those planner settings.
func collect[Row any](ctx context.Context, l *Ledger, settings string, scan pgx.RowToFunc[Row], sql string, args ...any) (found []Row, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT concat(` + settings + `)`)
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err := l.send(ctx, batch); err != nil {
		return nil, err
	}
	return found, nil
}

// send runs a batch. What its callbacks saw holds only if send returns nil, because the commit comes last.
func (l *Ledger) send(ctx context.Context, batch *pgx.Batch) error {
	return l.pool.SendBatch(ctx, batch).Close()
}
