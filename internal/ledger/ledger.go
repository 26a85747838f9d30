// Package ledger is the truth about every notice, and holds all the SQL that reads or changes it.
//
// The rules of change are the methods of Entry, which do no I/O. A change is
// stored by one statement that is guarded by the version that was read, so of
// two racing changes one wins and the other is decided again on fresh facts.
package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/postgres"
)

// Why a read or a change did not happen.
var (
	ErrNotFound    = errors.New("no notice has that id")
	ErrStale       = errors.New("the notice changed since it was read")
	ErrTwinInDoubt = errors.New("the same text to the same number is in doubt")
)

// Refusal is an action that the notice's state forbids. Its text is fit for an operator.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Timing holds the settings that the rules of change depend on.
type Timing struct {
	Attempts       int
	AttemptTimeout time.Duration
	ReconcileEvery time.Duration
	Settle         time.Duration
}

// MaxTurnWait is the longest that a running job waits for the breaker or the rate before it
// returns to the queue. Without a bound, a waiting job could not be told from a dead one.
const MaxTurnWait = 10 * time.Second

// StuckAfter is how long a job may run and still count as live: its wait, its two timeouts, and slack.
func (t Timing) StuckAfter() time.Duration { return MaxTurnWait + 2*t.AttemptTimeout + retryGrace }

// LookupTimeout bounds a read of the gateway outside an attempt. Nobody waits for it,
// so it is long enough for a gateway that is too slow for attempts.
func (t Timing) LookupTimeout() time.Duration { return 5 * t.AttemptTimeout }

// Ledger is safe for concurrent use, and fastest under it: concurrent calls share statements.
type Ledger struct {
	pool   *pgxpool.Pool
	timing Timing
	loads  gatherer[*load]
	saves  gatherer[*save]
}

// New returns the ledger in pool's database.
func New(pool *pgxpool.Pool, timing Timing) *Ledger {
	l := &Ledger{pool: pool, timing: timing}
	l.loads.run, l.saves.run = l.loadAll, l.saveAll
	return l
}

// Timing returns the settings that the ledger was made with.
func (l *Ledger) Timing() Timing { return l.timing }

// Pool returns the ledger's database, for the doors and for River.
func (l *Ledger) Pool() *pgxpool.Pool { return l.pool }

// Change reads a notice, applies change and stores the result, starting again if another
// writer came between. An error from change stores nothing.
func (l *Ledger) Change(ctx context.Context, id string, change func(*Entry) error) (*Entry, error) {
	entry, err := l.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.ChangeFrom(ctx, entry, change)
}

// ChangeFrom is Change for a caller that has read the notice already.
func (l *Ledger) ChangeFrom(ctx context.Context, read *Entry, change func(*Entry) error) (*Entry, error) {
	entry := *read
	for {
		if err := change(&entry); err != nil {
			return nil, err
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

// byKey makes a statement that names its rows reach them through the primary key,
// whatever the statistics say, and lets it keep its plan. One locked row may delay the
// others in its statement only briefly.
const byKey = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
	set_config('enable_mergejoin', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
	set_config('plan_cache_mode', 'force_generic_plan', true), set_config('lock_timeout', '1s', true)`

// durably starts a batch that runs as one transaction in one round trip, with a synchronous commit.
func durably() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(postgres.Durable)
	return batch
}

// send runs a batch. What its callbacks saw holds only if send returns nil, because the commit comes last.
func (l *Ledger) send(ctx context.Context, batch *pgx.Batch) error {
	return l.pool.SendBatch(ctx, batch).Close()
}

// backoff doubles from first with each try, up to limit.
func backoff(first time.Duration, tries int, limit time.Duration) time.Duration {
	delay := first
	for ; tries > 0 && delay < limit; tries-- {
		delay *= 2
	}
	return min(delay, limit)
}
