package installation

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// Channel is an exchange with the outside whose failure changes no notice, and so would go unseen.
type Channel string

// Webhooks is the channel to the shop's receiver.
const Webhooks Channel = "webhooks"

// CallbacksOf returns the channel of a route's status callbacks.
func CallbacksOf(route string) Channel { return Channel("callbacks:" + route) }

// ChannelReport is what one process has seen of a channel since its last report.
type ChannelReport struct {
	Worked bool
	// Failures counts those after the last success, and Cause is the latest one's.
	Failures int64
	Cause    string
}

// TroubleWindow is how long after its latest failure a channel counts as failing.
const TroubleWindow = 24 * time.Hour

// Trouble is the failures on a channel since it last worked. It is zero if there were none within TroubleWindow.
type Trouble struct {
	Failures int64     `json:"failures"`
	Cause    string    `json:"cause,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	WorkedAt time.Time `json:"worked_at,omitzero"`
}

// ReportChannel adds a report to what all processes have seen.
func (s Store) ReportChannel(ctx context.Context, channel Channel, report ChannelReport) error {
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
	return s.send(ctx, batch)
}

// ShopifyOf returns the channel of a brand's webhooks from Shopify. It fails when their signature is wrong.
func ShopifyOf(brand string) Channel { return Channel("shopify:" + brand) }

// ChannelTrouble returns when a channel last worked, and its failures since then if the latest was within TroubleWindow.
func (s Store) ChannelTrouble(ctx context.Context, channel Channel) (Trouble, error) {
	var trouble Trouble
	var recent bool
	err := s.pool.QueryRow(ctx, `SELECT failures, cause, since, worked_at, coalesce(failed_at > now() - $2::interval, false)
		FROM sendonce.channel WHERE name = $1`, channel, TroubleWindow).
		Scan(&trouble.Failures, &trouble.Cause, postgres.Instant(&trouble.Since), postgres.Instant(&trouble.WorkedAt), &recent)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Trouble{}, err
	}
	if !recent {
		return Trouble{WorkedAt: trouble.WorkedAt}, nil
	}
	return trouble, nil
}
