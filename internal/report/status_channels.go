package report

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/postgres"
)

// A route was owed a callback if it sent a text since its last good one, and shortly before the last refusal.
const channelsSQL = `SELECT c.name, c.failures, c.cause, c.since, c.worked_at, sent.owed IS NOT NULL FROM sendonce.channel c LEFT JOIN LATERAL (
		SELECT true FROM sendonce.closed n
		WHERE c.name <> $1 AND n.closed_at > greatest(c.worked_at, c.failed_at - interval '1 hour') AND n.closed_at < c.failed_at + interval '1 minute'
			AND NOT n.erased AND n.message_id IS NOT NULL AND $2 || n.route = c.name
		ORDER BY n.closed_at DESC LIMIT 1) AS sent (owed) ON true
	WHERE c.failed_at > now() - $3::interval ORDER BY 6, c.failures`

func (s *Status) readChannels(batch *pgx.Batch) {
	callbacksPrefix := string(installation.CallbacksOf(""))
	batch.Queue(channelsSQL, installation.Webhooks, callbacksPrefix, installation.TroubleWindow).Query(func(rows pgx.Rows) error {
		var name string
		var trouble installation.Trouble
		var owed bool
		_, err := pgx.ForEachRow(rows, []any{&name, &trouble.Failures, &trouble.Cause, &trouble.Since, postgres.Instant(&trouble.WorkedAt), &owed}, func() error {
			if installation.Channel(name) == installation.Webhooks {
				s.Webhooks = trouble
			} else if route := s.Route(strings.TrimPrefix(name, callbacksPrefix)); route != nil {
				route.Callbacks, route.CallbackOwed = trouble, owed
				s.Callbacks, s.CallbackOwed = trouble, owed
			}
			for i := range s.Brands {
				if installation.Channel(name) == installation.ShopifyOf(s.Brands[i].Name) {
					s.Brands[i].Shopify = trouble
				}
			}
			return nil
		})
		return err
	})
}
