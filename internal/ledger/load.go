package ledger

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

const pausedAt = `(SELECT paused_at FROM sendonce.river_queue WHERE name = '` + SendQueue + `')`

const entryColumns = `n.id, n.recipient, n.body, n.time_zone, n.state, n.reason, n.detail, n.message_id, n.attempts,
	n.job_id, n.resent_as, n.gateway, n.account, n.send_after, n.first_post_at, n.last_post_at, n.version,
	n.fresh_from, n.expires_at, n.ready_at, n.due_at, n.attempt, n.attempt_deadline, n.doubts, n.key_void,
	n.twin, n.spent, n.tries, now(), ` + pausedAt + ` IS NOT NULL`

func (l *Ledger) scanEntry(row pgx.CollectableRow) (*Entry, error) {
	e := &Entry{timing: &l.timing}
	err := row.Scan(&e.ID, text(&e.To), text(&e.Text), text(&e.TimeZone), (*string)(&e.State), (*string)(&e.Reason),
		&e.Detail, text(&e.MessageID), &e.Attempts, &e.JobID, text(&e.ResentAs), &e.Gateway, &e.Account,
		instant(&e.SendAfter), instant(&e.FirstPost), instant(&e.LastPost), &e.version, &e.freshFrom,
		instant(&e.expiresAt), &e.readyAt, instant(&e.dueAt), (*zeronull.Int8)(&e.attempt), instant(&e.deadline),
		&e.doubts, &e.keyVoid, &e.twin, &e.spent, &e.tries, &e.Now, &e.Paused)
	e.synced(e.Now)
	return e, err
}

// text and instant scan NULL as the zero value.
func text(s *string) *zeronull.Text              { return (*zeronull.Text)(s) }
func instant(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }

// storable reports whether Postgres can hold s. What it cannot hold matches nothing,
// and would fail the statement that it shares with others.
func storable(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

type load struct {
	id    string
	entry *Entry
	err   error
}

// Load reads one notice, or returns ErrNotFound.
func (l *Ledger) Load(ctx context.Context, id string) (*Entry, error) {
	if !storable(id) {
		return nil, ErrNotFound
	}
	call := &load{id: id}
	if err := l.loads.do(ctx, call); err != nil {
		return nil, err
	}
	return call.entry, call.err
}

func (l *Ledger) loadAll(ctx context.Context, calls []*load) {
	ids := make([]string, len(calls))
	for i, call := range calls {
		ids[i] = call.id
	}
	var entries []*Entry
	batch := &pgx.Batch{}
	batch.Queue(byKey)
	batch.Queue(`SELECT `+entryColumns+` FROM sendonce.notice n WHERE n.id = ANY($1)`, ids).Query(func(rows pgx.Rows) (err error) {
		entries, err = pgx.CollectRows(rows, l.scanEntry)
		return err
	})
	err := l.send(ctx, batch)

	byID := make(map[string]*Entry, len(entries))
	for _, entry := range entries {
		byID[entry.ID] = entry
	}
	for _, call := range calls {
		switch entry := byID[call.id]; {
		case err != nil:
			call.err = err
		case entry == nil:
			call.err = ErrNotFound
		default:
			own := *entry
			call.entry = &own
		}
	}
}

func (l *Ledger) entries(ctx context.Context, sql string, args pgx.NamedArgs) ([]*Entry, error) {
	rows, _ := l.pool.Query(ctx, sql, args) // CollectRows reports the error.
	return pgx.CollectRows(rows, l.scanEntry)
}
