package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/postgres"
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
	var history *optout.History
	err := row.Scan(append([]any{
		&e.ID, postgres.Text(&e.To), postgres.Text(&e.Text), postgres.Text(&e.TimeZone), &e.Version, &e.JobID, (*string)(&e.State), (*string)(&e.Reason), postgres.Text(&e.MessageID), &e.Detail,
		postgres.Text(&e.Code), (*zeronull.Text)(&e.Fault), &e.Unwanted,
		postgres.Instant(&e.SendAfter), postgres.Instant(&e.ExpiresAt), &e.FreshFrom, &e.ReadyAt, postgres.Instant(&e.DueAt), &e.Backoffs,
		&e.Attempts, &e.Spent, (*zeronull.Int8)(&e.Current), postgres.Instant(&e.Deadline), &e.Doubts, postgres.Instant(&e.FirstPost), postgres.Instant(&e.LastPost),
		&e.KeyVoid, &e.Twin, &e.Gateway, &e.Account, postgres.Text(&e.Workspace), postgres.Text(&e.Sender.From), postgres.Text(&e.Sender.Service),
		(*zeronull.Text)(&e.Awaiting), (*zeronull.Text)(&e.Absence), &e.StoppedInDoubt,
		postgres.Text(&e.ResentAs), &e.AutoResend, &e.Superseded,
		postgres.Text(&e.Order), postgres.Text(&e.Template), postgres.Text(&e.Data), postgres.Text(&e.Locale), postgres.Text(&e.Email), &e.ByEmail, postgres.Text(&e.Mail.Subject), postgres.Text(&e.Mail.Body),
		&e.Cost.Segments, postgres.Text(&e.Cost.Price), postgres.Text(&e.Cost.Currency), &history,
		&e.Brand, &e.Route, &e.PausedRoutes, &e.Paused, &e.Now,
	}, more...)...)
	if history != nil {
		e.OptOuts = history.Standing(e.To, e.Brand)
	}
	e.Synced(e.Now)
	return e, err
}

func (l *Ledger) collectEntries(rows pgx.Rows) ([]*lifecycle.Entry, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*lifecycle.Entry, error) { return l.scanEntry(row) })
}

type load struct {
	id    string
	entry *lifecycle.Entry
	err   error
}

// Load reads one notice, or returns ErrNotFound.
func (l *Ledger) Load(ctx context.Context, id string) (*lifecycle.Entry, error) {
	if !postgres.Storable(id) {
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
	batch.Queue(ByKey)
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
