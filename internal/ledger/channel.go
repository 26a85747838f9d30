package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Channel is an exchange with the outside whose failure changes no notice, and so would go unseen.
type Channel string

// The channels.
const (
	Webhooks  Channel = "webhooks"
	Callbacks Channel = "callbacks"
)

// ChannelReport is what one process has seen of a channel since its last report.
type ChannelReport struct {
	Worked bool
	// Failures counts those after the last success, and Cause is the latest one's.
	Failures int64
	Cause    string
}

// Trouble is the failures on a channel since it last worked. It is zero if there were none within Day.
type Trouble struct {
	Failures int64     `json:"failures"`
	Cause    string    `json:"cause,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	WorkedAt time.Time `json:"worked_at,omitzero"`
}

// ReportChannel adds a report to what all processes have seen.
func (l *Ledger) ReportChannel(ctx context.Context, channel Channel, report ChannelReport) error {
	batch := &pgx.Batch{}
	if report.Worked {
		batch.Queue(`INSERT INTO sendonce.channel (name, worked_at) VALUES ($1, now())
			ON CONFLICT (name) DO UPDATE SET worked_at = now(), failures = 0, cause = '', since = NULL, failed_at = NULL`, channel)
	}
	if report.Failures > 0 {
		batch.Queue(`INSERT INTO sendonce.channel AS c (name, failures, cause, since, failed_at) VALUES ($1, $2, $3, now(), now())
			ON CONFLICT (name) DO UPDATE SET failures = c.failures + $2, cause = $3, since = coalesce(c.since, now()), failed_at = now()`,
			channel, report.Failures, clean(report.Cause))
	}
	return l.send(ctx, batch)
}

// ForgetChannel is for a channel that has been switched off, and so will never work again.
func (l *Ledger) ForgetChannel(ctx context.Context, channel Channel) error {
	_, err := l.pool.Exec(ctx, `DELETE FROM sendonce.channel WHERE name = $1`, channel)
	return err
}

func (s *Status) readChannels(batch *pgx.Batch) {
	for channel, trouble := range map[Channel]*Trouble{Webhooks: &s.Webhooks, Callbacks: &s.Callbacks} {
		batch.Queue(`SELECT failures, cause, since, worked_at FROM sendonce.channel WHERE name = $1 AND failed_at > now() - $2::interval`,
			channel, Day).Query(func(rows pgx.Rows) error {
			if !rows.Next() {
				return rows.Err()
			}
			return rows.Scan(&trouble.Failures, &trouble.Cause, &trouble.Since, instant(&trouble.WorkedAt))
		})
	}
	batch.Queue(`SELECT EXISTS (SELECT FROM sendonce.channel c, LATERAL (
			SELECT FROM sendonce.notice WHERE closed_at > greatest(c.worked_at, c.since - interval '1 hour') AND closed_at < c.failed_at + interval '1 minute'
				AND recipient IS NOT NULL AND message_id IS NOT NULL ORDER BY closed_at LIMIT 1) sent
		WHERE c.name = $1 AND c.failed_at > now() - $2::interval)`, Callbacks, Day).
		QueryRow(func(row pgx.Row) error { return row.Scan(&s.CallbackOwed) })
}
