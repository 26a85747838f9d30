package ledger

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// entryColumns are what scanEntry scans. The first release changes rows without knowing the later
// columns, so some of those are read only where they still fit the row.
const entryColumns = `n.id, n.recipient, n.body, n.time_zone, n.version, n.job_id, n.state, n.reason, n.message_id, n.detail,
	n.code, n.fault, n.unwanted IS TRUE,
	n.send_after, n.expires_at, n.fresh_from, n.ready_at, n.due_at, n.tries,
	n.attempts, n.spent, n.attempt, n.deadline, n.doubts, n.first_post_at, n.last_post_at, n.key_void, n.twin, n.gateway, n.account,
	CASE WHEN n.sender_at = n.first_post_at THEN n.workspace END,
	CASE WHEN n.sender_at = n.first_post_at THEN n.sender_from END, CASE WHEN n.sender_at = n.first_post_at THEN n.sender_service END,
	CASE WHEN n.state = 'unconfirmed' THEN n.awaiting END,
	CASE WHEN n.state = 'not_sent' THEN coalesce(n.absence, CASE n.reason WHEN 'absent' THEN 'declared' END) END,
	n.reason = 'absent' AND n.history ~ '"reason":"(canceled|expired)"',
	n.resent_as, coalesce(n.auto_resend, 0), n.reason = 'canceled' AND n.superseded IS TRUE,
	n.order_number, n.template, n.data::text, n.locale, n.email, n.by_email IS TRUE, n.subject, n.mail_body,
	coalesce(n.segments, 0), n.price::text, n.currency, ` + optOutsOf + `,
	` + brandOf + `, coalesce(n.route, 'default'), ` + pausedRoutes + `,
	` + noticePaused + ` OR n.state IN ('sending', 'unconfirmed') AND coalesce(n.route, 'default') = ANY(` + pausedRoutes + `), now()`

// scanEntry reads entryColumns, and any further columns into more.
func (l *Ledger) scanEntry(row pgx.Row, more ...any) (*lifecycle.Entry, error) {
	e := &lifecycle.Entry{Timing: &l.timing}
	err := row.Scan(append([]any{
		&e.ID, text(&e.To), text(&e.Text), text(&e.TimeZone), &e.Version, &e.JobID, (*string)(&e.State), (*string)(&e.Reason), text(&e.MessageID), &e.Detail,
		text(&e.Code), (*zeronull.Text)(&e.Fault), &e.Unwanted,
		instant(&e.SendAfter), instant(&e.ExpiresAt), &e.FreshFrom, &e.ReadyAt, instant(&e.DueAt), &e.Backoffs,
		&e.Attempts, &e.Spent, (*zeronull.Int8)(&e.Current), instant(&e.Deadline), &e.Doubts, instant(&e.FirstPost), instant(&e.LastPost),
		&e.KeyVoid, &e.Twin, &e.Gateway, &e.Account, text(&e.Workspace), text(&e.Sender.From), text(&e.Sender.Service),
		(*zeronull.Text)(&e.Awaiting), (*zeronull.Text)(&e.Absence), &e.StoppedInDoubt,
		text(&e.ResentAs), &e.AutoResend, &e.Superseded,
		text(&e.Order), text(&e.Template), text(&e.Data), text(&e.Locale), text(&e.Email), &e.ByEmail, text(&e.Mail.Subject), text(&e.Mail.Body),
		&e.Cost.Segments, text(&e.Cost.Price), text(&e.Cost.Currency), (*[]string)(&e.OptOuts),
		&e.Brand, &e.Route, &e.PausedRoutes, &e.Paused, &e.Now,
	}, more...)...)
	e.Synced(e.Now)
	return e, err
}

func (l *Ledger) collectEntries(rows pgx.Rows) ([]*lifecycle.Entry, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*lifecycle.Entry, error) { return l.scanEntry(row) })
}

// text and instant scan NULL as the zero value.
func text(s *string) *zeronull.Text              { return (*zeronull.Text)(s) }
func instant(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }

// storable reports whether Postgres can hold s. What it cannot hold matches nothing,
// and would fail the statement that it shares with others.
func storable(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

type load struct {
	id    string
	entry *lifecycle.Entry
	err   error
}

// Load reads one notice, or returns ErrNotFound.
func (l *Ledger) Load(ctx context.Context, id string) (*lifecycle.Entry, error) {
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
	var entries []*lifecycle.Entry
	batch := &pgx.Batch{}
	batch.Queue(byKey)
	batch.Queue(`SELECT `+entryColumns+` FROM sendonce.notice n WHERE n.id = ANY($1)`, ids).Query(func(rows pgx.Rows) (err error) {
		entries, err = l.collectEntries(rows)
		return err
	})
	err := l.send(ctx, batch)

	byID := make(map[string]*lifecycle.Entry, len(entries))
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

func (l *Ledger) entries(ctx context.Context, sql string, args pgx.NamedArgs) ([]*lifecycle.Entry, error) {
	rows, _ := l.pool.Query(ctx, sql, args) // CollectRows reports the error.
	return l.collectEntries(rows)
}
