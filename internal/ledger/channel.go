package ledger

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// Channel is an exchange with the outside whose failure changes no notice, and so would go unseen.
type Channel string

// Webhooks is the channel to the shop's receiver.
const Webhooks Channel = "webhooks"

const callbacksPrefix = "callbacks:"

// CallbacksOf returns the channel of a route's status callbacks.
func CallbacksOf(route string) Channel { return Channel(callbacksPrefix + route) }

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
			channel, report.Failures, postgres.Clean(report.Cause))
	}
	return l.send(ctx, batch)
}

// A route was owed a callback if it sent a text since its last good one, and shortly before the last refusal.
const channelsSQL = `SELECT c.name, c.failures, c.cause, c.since, c.worked_at, sent.owed IS NOT NULL FROM sendonce.channel c LEFT JOIN LATERAL (
		SELECT true FROM sendonce.closed n
		WHERE c.name <> $1 AND n.closed_at > greatest(c.worked_at, c.failed_at - interval '1 hour') AND n.closed_at < c.failed_at + interval '1 minute'
			AND NOT n.erased AND n.message_id IS NOT NULL AND $2 || n.route = c.name
		ORDER BY n.closed_at DESC LIMIT 1) AS sent (owed) ON true
	WHERE c.failed_at > now() - $3::interval ORDER BY 6, c.failures`

func (s *Status) readChannels(batch *pgx.Batch) {
	batch.Queue(channelsSQL, Webhooks, callbacksPrefix, Day).Query(func(rows pgx.Rows) error {
		var name string
		var trouble Trouble
		var owed bool
		_, err := pgx.ForEachRow(rows, []any{&name, &trouble.Failures, &trouble.Cause, &trouble.Since, postgres.Instant(&trouble.WorkedAt), &owed}, func() error {
			if Channel(name) == Webhooks {
				s.Webhooks = trouble
			} else if route := s.Route(strings.TrimPrefix(name, callbacksPrefix)); route != nil {
				route.Callbacks, route.CallbackOwed = trouble, owed
				s.Callbacks, s.CallbackOwed = trouble, owed
			}
			for i := range s.Brands {
				if Channel(name) == ShopifyOf(s.Brands[i].Name) {
					s.Brands[i].Shopify = trouble
				}
			}
			return nil
		})
		return err
	})
}
