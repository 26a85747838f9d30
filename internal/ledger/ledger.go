// Package ledger is the truth about every notice, and holds the SQL that loads and changes it.
//
// Package lifecycle decides each change. It is stored in one transaction that is guarded by the version
// that was read, so of two racing changes one wins and the other is decided again on fresh facts.
package ledger

import (
	"context"
	"errors"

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
	pool            *pgxpool.Pool
	timing          lifecycle.Timing
	loads, unposted batcher[*load]
	saves           batcher[*save]
	posted          postedNotices
}

// New returns the ledger in pool's database.
func New(pool *pgxpool.Pool, timing lifecycle.Timing) *Ledger {
	l := &Ledger{pool: pool, timing: timing}
	l.loads.run, l.loads.linger = loadWith(l.selectByID), lingerAfterLoads
	l.unposted.run, l.unposted.linger = loadWith(l.selectUnposted), lingerAfterLoads
	l.saves.run, l.saves.linger = l.saveAll, lingerAfterSaves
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
