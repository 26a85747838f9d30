package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// load is one read by id on its way to the database.
type load struct {
	id    string
	entry *lifecycle.Entry
	err   error
}

// Load reads one notice, or returns ErrNotFound.
func (l *Ledger) Load(ctx context.Context, id string) (*lifecycle.Entry, error) {
	return loadBy(ctx, &l.loads, id)
}

// LoadToSend is Load, and quicker for a notice that was never posted.
func (l *Ledger) LoadToSend(ctx context.Context, id string) (*lifecycle.Entry, error) {
	if entry, err := loadBy(ctx, &l.unposted, id); !errors.Is(err, ErrNotFound) {
		return entry, err
	}
	return l.Load(ctx, id)
}

func loadBy(ctx context.Context, loads *batcher[*load], id string) (*lifecycle.Entry, error) {
	if !postgres.Storable(id) {
		return nil, ErrNotFound
	}
	call := &load{id: id}
	if err := loads.do(ctx, call); err != nil {
		return nil, err
	}
	return call.entry, call.err
}

func (l *Ledger) selectByID(ctx context.Context, ids []string) ([]*lifecycle.Entry, error) {
	return l.Select(ctx, Where(`n.id = ANY($1)`), ids)
}

// unpostedSQL leaves out each notice for which entryColumns would say more: one that has a post or a route, or whose phone has an opt-out's word.
const unpostedSQL = `SELECT ` + pendingColumns + `
	FROM (SELECT mark || secret AS key, may_have_rcs_digests FROM sendonce.opt_out_key WHERE sole OFFSET 0) k, (sendonce.notice CROSS JOIN LATERAL (
		SELECT version, job_id, state, reason, detail, code, fault, attempts, superseded, looked_up, ready_at, held_at, holds, new_jobs, customer
		FROM sendonce.open WHERE seq = notice.seq AND state = 'pending' AND poster IS NULL OFFSET 0) o) n
	WHERE n.id = ANY($1) AND NOT EXISTS (SELECT FROM sendonce.opt_out_word WHERE digest = ANY(
		CASE WHEN may_have_rcs_digests THEN sendonce.number_digests(key, n.recipient) ELSE ARRAY[sendonce.number_digest(key, n.recipient)] END) OFFSET 0)`

func (l *Ledger) selectUnposted(ctx context.Context, ids []string) (entries []*lifecycle.Entry, err error) {
	batch := postgres.KeyedBatch()
	r := l.queueReading(batch)
	batch.Queue(unpostedSQL, ids).Query(func(rows pgx.Rows) (err error) {
		entries, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*lifecycle.Entry, error) {
			entry := &lifecycle.Entry{}
			return entry, r.scanPending(row, entry)
		})
		return err
	})
	err = l.pool.SendBatch(ctx, batch).Close()
	return entries, err
}

// loadWith returns what answers a batch of loads with one read.
func loadWith(read func(context.Context, []string) ([]*lifecycle.Entry, error)) func(context.Context, []*load) {
	return func(ctx context.Context, calls []*load) {
		ids := make([]string, len(calls))
		for i, call := range calls {
			ids[i] = call.id
		}
		entries, err := read(ctx, ids)
		byID := make(map[string]*lifecycle.Entry, len(entries))
		for _, entry := range entries {
			byID[entry.ID] = entry
		}
		taken := make(map[string]bool, len(entries))
		for _, call := range calls {
			switch entry := byID[call.id]; {
			case err != nil:
				call.err = err
			case entry == nil:
				call.err = ErrNotFound
			case taken[call.id]:
				call.entry = new(*entry) // Each caller may change its entry.
			default:
				call.entry, taken[call.id] = entry, true
			}
		}
	}
}
