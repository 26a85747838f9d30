package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
)

// pendingColumns are all that a notice n has before its first post, and entryColumns all of a row n of sendonce.entry.
const (
	pendingColumns = `n.seq, n.id, n.recipient, n.body, n.time_zone, n.brand, n.order_number, n.template, n.data::text, n.locale, n.email, n.channel, n.subject, n.mail_body, n.mail_html,
		n.created_at, n.send_after, n.expires_at, n.fresh_from, n.resend_of, coalesce(n.auto_resend, 0), n.by_hand IS TRUE,
		n.parcel, n.withdraws IS TRUE, n.urgent IS TRUE, n.already_told IS TRUE, n.metadata::text, n.traceparent, coalesce(n.number_edition, 0), coalesce(n.text_edition, 0),
		n.version, n.job_id, n.state, n.reason, n.detail, n.code, n.fault, n.attempts, n.superseded,
		n.occurred_at IS NOT NULL, coalesce(n.looked_up, 0), n.ready_at, n.held_at, coalesce(n.holds, 0), coalesce(n.new_jobs, 0), ` + customerColumns + `, ` + storyColumn

	entryColumns = pendingColumns + `, n.first_post_at, n.last_post_at, n.due_at,
		n.twin, n.attempt, n.deadline, coalesce(n.spent, 0), coalesce(n.lookups, 0), n.key_void IS TRUE, n.doubts, n.awaiting,
		n.closed_at, n.message_id, n.resent_as, n.absence, n.unwanted IS TRUE, n.stopped_in_doubt IS TRUE, coalesce(n.segments, 0), n.price::text, n.currency, n.country,
		n.task, coalesce(n.done, 0), n.route, n.gateway, n.account, n.workspace, n.sender_from, n.sender_service, ` + optOutsOf
)

// reading is what a batch of entries shares, and so is read once for all of them.
type reading struct {
	timing   *lifecycle.Timing
	now      time.Time
	standing lifecycle.Standing
	// paused is all sending. routedBrands are those whose every route is paused.
	paused                                   bool
	pausedBrands, pausedRoutes, routedBrands []string
}

// These are the names that an operator has paused.
const (
	PausedBrands = `ARRAY(SELECT name FROM sendonce.pause WHERE kind = 'brand')`
	PausedRoutes = `ARRAY(SELECT name FROM sendonce.pause WHERE kind = 'route')`
)

const readingSQL = `SELECT now(), era, halt, caught_up, (SELECT json_agg(g ORDER BY id) FROM sendonce.gap g), ` + rivertable.PausedAt + ` IS NOT NULL, ` + PausedBrands + `, routes, CASE WHEN routes <> '{}' THEN
	ARRAY(SELECT name FROM sendonce.brand WHERE brand.routes <@ paused.routes) END FROM sendonce.standing, (SELECT ` + PausedRoutes + ` OFFSET 0) AS paused (routes)`

// queueReading must come before the statements whose rows it scans.
func (l *Ledger) queueReading(batch *pgx.Batch) *reading {
	r := &reading{timing: &l.timing}
	batch.Queue(readingSQL).QueryRow(func(row pgx.Row) error {
		return row.Scan(&r.now, &r.standing.Era, &r.standing.Halt, &r.standing.CaughtUp, &r.standing.Gaps, &r.paused, &r.pausedBrands, &r.pausedRoutes, &r.routedBrands)
	})
	return r
}

// scanEntry reads entryColumns, and any further columns into more.
func (r *reading) scanEntry(row pgx.Row, more ...any) (*lifecycle.Entry, error) {
	e := &lifecycle.Entry{}
	var history *optout.History
	text, instant := postgres.Text, postgres.Instant
	err := r.scanPending(row, e, append([]any{
		instant(&e.FirstPost), instant(&e.LastPost), instant(&e.DueAt),
		&e.Twin, (*zeronull.Int8)(&e.Current), instant(&e.Deadline), &e.Spent, &e.Lookups, &e.KeyVoid, &e.Doubts, (*zeronull.Text)(&e.Awaiting),
		instant(&e.ClosedAt), text(&e.MessageID), text(&e.ResentAs), (*zeronull.Text)(&e.Absence), &e.Unwanted, &e.StoppedInDoubt,
		&e.Cost.Segments, text(&e.Cost.Price), text(&e.Cost.Currency), text(&e.Cost.Country),
		(*zeronull.Text)(&e.FollowUp.Task), &e.FollowUp.Done, &e.Route, text(&e.Gateway), text(&e.Account), text(&e.Workspace), text(&e.Sender.From), text(&e.Sender.Service), &history,
	}, more...)...)
	if history != nil {
		e.OptOuts = history.Standing(e.To, e.Brand)
	}
	return e, err
}

// scanPending reads pendingColumns into e, and any further columns into more.
func (r *reading) scanPending(row pgx.Row, e *lifecycle.Entry, more ...any) error {
	e.Timing, e.PausedRoutes, e.Route = r.timing, r.pausedRoutes, lifecycle.Default
	var story *lifecycle.Story
	text, instant := postgres.Text, postgres.Instant
	err := row.Scan(append([]any{
		&e.Seq, &e.ID, text(&e.To), text(&e.Text), text(&e.TimeZone), &e.Brand, text(&e.Order), text(&e.Template), text(&e.Data), text(&e.Locale),
		text(&e.Email), (*string)(&e.Channel), text(&e.Mail.Subject), text(&e.Mail.Body), text(&e.Mail.HTML),
		&e.CreatedAt, instant(&e.SendAfter), instant(&e.ExpiresAt), &e.FreshFrom, text(&e.ResendOf), &e.AutoResend, &e.ResentByHand,
		text(&e.Parcel), &e.Withdraws, &e.Urgent, &e.AlreadyTold, text(&e.Metadata), text(&e.TraceParent), &e.Edition.Number, &e.Edition.Text,
		&e.Version, &e.JobID, (*string)(&e.State), (*string)(&e.Reason), text(&e.Detail), text(&e.Code), (*zeronull.Text)(&e.Fault), &e.Attempts, &e.Superseded,
		&e.Dated, &e.LookedUp, instant(&e.ReadyAt), instant(&e.HeldAt), &e.Holds, &e.NewJobs,
		&e.Customer.Key, &e.Customer.Chain, &e.Customer.Ahead, &e.Customer.Counted, &story,
	}, more...)...)
	if story != nil {
		e.Story = *story
	}
	e.Paused = r.paused || slices.Contains(r.pausedBrands, e.Brand) || e.Traits().Route == "" && slices.Contains(r.routedBrands, e.Brand) ||
		e.State.InDoubt() && slices.Contains(r.pausedRoutes, e.Route)
	e.Face(r.standing)
	e.Synced(r.now)
	return err
}

// Scan reads a row's entry, and its further columns into more.
type Scan func(more ...any) (*lifecycle.Entry, error)

// QueueSelect adds the read of the entries n that the clauses select, from FROM on. Further columns each start with a comma.
func (l *Ledger) QueueSelect(batch *pgx.Batch, further string, visit func(Scan) error, clauses string, args ...any) {
	r := l.queueReading(batch)
	batch.Queue(`SELECT `+entryColumns+further+` `+clauses, args...).Query(func(rows pgx.Rows) error {
		scan := func(more ...any) (*lifecycle.Entry, error) { return r.scanEntry(rows, more...) }
		for rows.Next() {
			if err := visit(scan); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func (l *Ledger) queueEntries(batch *pgx.Batch, into *[]*lifecycle.Entry, clauses string, args ...any) {
	l.QueueSelect(batch, "", func(scan Scan) error {
		entry, err := scan()
		*into = append(*into, entry)
		return err
	}, clauses, args...)
}

// Where is the clauses for the entries n that meet a condition, which an index of sendonce.notice must serve.
func Where(condition string) string { return `FROM sendonce.entry n WHERE ` + condition }

// AtSeqs is the clauses for the entries n whose seqs a query selects, in its order.
func AtSeqs(query string) string {
	return `FROM unnest(ARRAY(` + query + `)) WITH ORDINALITY AS wanted (seq, nth) JOIN sendonce.entry n ON n.seq = ANY(ARRAY[wanted.seq]) ORDER BY wanted.nth`
}

// Select reads the entries that the clauses select. Where and AtSeqs make them.
func (l *Ledger) Select(ctx context.Context, clauses string, args ...any) (entries []*lifecycle.Entry, err error) {
	batch := postgres.KeyedBatch()
	l.queueEntries(batch, &entries, clauses, args...)
	if err := l.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	return entries, nil
}
