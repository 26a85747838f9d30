package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// queries holds the SQL that only an audit needs. It changes no notice.
type queries struct{ pool *pgxpool.Pool }

// aside says whether, and how, an operator has set a message of the gateway's log aside.
type aside int

// The ways to be set aside. A stronger one is higher.
const (
	notAside aside = iota
	// asideInBulk holds only while no notice matches the message.
	asideInBulk
	// asideByName holds whatever matches it.
	asideByName
)

// setAside remembers that an operator found those messages to be no notice's. The ids must differ.
func (q queries) setAside(ctx context.Context, messageIDs []string, how aside, by string) error {
	batch := postgres.Durably()
	batch.Queue(`INSERT INTO sendonce.set_aside AS s (message_id, by_name, operator) SELECT unnest($1::text[]), $2, $3
		ON CONFLICT (message_id) DO UPDATE SET by_name = true, operator = excluded.operator, at = now() WHERE excluded.by_name AND NOT s.by_name`,
		messageIDs, how == asideByName, by)
	return q.pool.SendBatch(ctx, batch).Close()
}

// asides returns those of the messages that were set aside.
func (q queries) asides(ctx context.Context, messageIDs []string) (map[string]aside, error) {
	rows, _ := q.pool.Query(ctx, `SELECT message_id, by_name FROM sendonce.set_aside WHERE message_id = ANY($1)`, messageIDs)
	asides := map[string]aside{}
	var messageID string
	var byName bool
	_, err := pgx.ForEachRow(rows, []any{&messageID, &byName}, func() error {
		if asides[messageID] = asideInBulk; byName {
			asides[messageID] = asideByName
		}
		return nil
	})
	return asides, err
}

// timeline is when things happened to a notice. A time that it does not have is zero.
type timeline struct{ Occurred, Arrived, Closed time.Time }

// timelines returns the timeline of each of those notices.
func (q queries) timelines(ctx context.Context, ids []string) (map[string]timeline, error) {
	rows, _ := q.pool.Query(ctx, `SELECT id, coalesce(occurred_at, ''), created_at, closed_at FROM sendonce.notice LEFT JOIN sendonce.outcome USING (seq) WHERE id = ANY($1)`, ids)
	timelines := map[string]timeline{}
	var id, occurredAt string
	var times timeline
	_, err := pgx.ForEachRow(rows, []any{&id, &occurredAt, &times.Arrived, postgres.Instant(&times.Closed)}, func() error {
		var readable bool
		if times.Occurred, readable = notice.Time(occurredAt).Instant(); !readable {
			return fmt.Errorf("the occurred_at of %s cannot be read", id)
		}
		timelines[id] = times
		return nil
	})
	return timelines, err
}
