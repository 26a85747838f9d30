package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// Record is a notice as people and order services read it back.
// To and Text are empty once the notice has lost them.
type Record struct {
	ID         string        `json:"id"`
	To         string        `json:"to"`
	Text       string        `json:"text"`
	OccurredAt string        `json:"occurred_at,omitempty"`
	TimeZone   string        `json:"time_zone,omitempty"`
	SendAfter  *time.Time    `json:"send_after,omitempty"`
	ExpiresAt  *time.Time    `json:"expires_at,omitempty"`
	State      notice.State  `json:"state"`
	Reason     notice.Reason `json:"reason"`
	Detail     string        `json:"detail"`
	MessageID  string        `json:"message_id"`
	Attempts   int           `json:"attempts"`
	// Sequence grows with every change, so the higher of two is the newer.
	Sequence  int64      `json:"sequence"`
	CreatedAt time.Time  `json:"created_at"`
	ClosedAt  *time.Time `json:"closed_at,omitempty"`
	ResendOf  string     `json:"resend_of,omitempty"`
	ResentAs  string     `json:"resent_as,omitempty"`
	// History is filled by Get alone.
	History []Event `json:"history,omitempty"`

	JobID int64 `json:"-"`
	// ReadyAt is when a pending notice's wait for its time ends.
	ReadyAt time.Time `json:"-"`
	// LastPost is nil if nothing was ever in doubt.
	LastPost *time.Time `json:"-"`
	seq      int64
}

// shownReason adds the waits that concern the whole backlog. Storing them on each notice
// would make the writes of an outage grow with the backlog.
const shownReason = `CASE
	WHEN n.state <> 'pending' OR n.ready_at > now() THEN n.reason
	WHEN ` + pausedAt + ` IS NOT NULL THEN 'paused'
	WHEN n.reason IN ('held', 'twin') THEN n.reason
	WHEN EXISTS (SELECT FROM sendonce.heartbeat WHERE ` + liveHold + `) THEN 'held'
	WHEN EXISTS (SELECT FROM sendonce.feature WHERE name = 'rate') THEN 'rate'
	ELSE '' END`

const recordColumns = `n.id, n.recipient, n.body, n.occurred_at, n.time_zone, n.send_after, n.expires_at, n.state,
	` + shownReason + `, n.detail, n.message_id, n.attempts, n.version, n.created_at, n.closed_at, n.resend_of,
	n.resent_as, n.job_id, n.ready_at, n.last_post_at, n.seq`

func scanRecord(row pgx.CollectableRow) (Record, error) {
	var r Record
	var history string
	err := row.Scan(&r.ID, text(&r.To), text(&r.Text), text(&r.OccurredAt), text(&r.TimeZone), &r.SendAfter, &r.ExpiresAt,
		&r.State, &r.Reason, &r.Detail, text(&r.MessageID), &r.Attempts, &r.Sequence, &r.CreatedAt, &r.ClosedAt,
		text(&r.ResendOf), text(&r.ResentAs), &r.JobID, &r.ReadyAt, &r.LastPost, &r.seq, &history)
	if err != nil {
		return r, err
	}
	for _, t := range []*time.Time{r.SendAfter, r.ExpiresAt, &r.CreatedAt, r.ClosedAt, &r.ReadyAt, r.LastPost} {
		if t != nil {
			*t = t.UTC()
		}
	}
	r.History, err = readHistory(history)
	return r, err
}

// Get reads one notice with its history, or returns ErrNotFound.
func (l *Ledger) Get(ctx context.Context, id string) (Record, error) {
	if !storable(id) {
		return Record{}, ErrNotFound
	}
	rows, _ := l.pool.Query(ctx, `SELECT `+recordColumns+`, n.history FROM sendonce.notice n WHERE n.id = $1`, id)
	record, err := pgx.CollectOneRow(rows, scanRecord)
	if errors.Is(err, pgx.ErrNoRows) {
		return Record{}, ErrNotFound
	} else if err != nil {
		return Record{}, err
	}
	// The first line follows from the row, so intake does not pay to store it.
	arrival := Event{At: record.CreatedAt.Truncate(time.Millisecond), State: notice.Pending, Note: "Taken from the order service."}
	if record.ResendOf != "" {
		arrival.Note = "Made as a resend of " + record.ResendOf + "."
	}
	record.History = append([]Event{arrival}, record.History...)
	return record, nil
}
