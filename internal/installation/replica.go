package installation

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// PublishEvery is how often a replica publishes itself. One that has missed six turns has gone.
const PublishEvery = 5 * time.Second

const liveReplica = `(NOT stopped AND seen_at > now() - interval '30 seconds')`

// LiveReplicas selects the rows of the replicas that are running.
const LiveReplicas = `(SELECT * FROM sendonce.replica WHERE ` + liveReplica + `)`

// NoneWorks holds while no replica that sends is running.
const NoneWorks = `NOT EXISTS (SELECT FROM sendonce.replica WHERE working AND ` + liveReplica + `)`

// Feature is something that is on for all while any replica has it on.
type Feature string

// The features that the ledger's own statements depend on.
const (
	// FeatureWebhooks makes each outcome write a webhook job in its own commit.
	FeatureWebhooks Feature = "webhooks"
	// FeatureRate makes a due notice say that it waits for the rate.
	FeatureRate Feature = "rate"
	// FeatureReplyWebhooks makes each new reply write a webhook job.
	FeatureReplyWebhooks Feature = "reply_webhooks"
	// FeatureOutboxWebhooks makes each refused outbox row write a webhook job.
	FeatureOutboxWebhooks Feature = "outbox_webhooks"
)

// Replica is what one process publishes of its settings, so that counts and commands need only the database.
type Replica struct {
	ID string
	// Working is false for a replica that only takes notices. Its brands are then ignored, and its rules count only if no working replica has any.
	Working  bool
	Queues   []string
	Features []Feature
	Rules    Rules
}

// Publish stores the replica's settings, or says that it still runs. A working replica also withdraws the settings of replicas that have gone.
//
// The webhooks of a replica that has gone stay on for an hour, as it may be restarting. A replica that
// started after it had gone is its successor, and ends them at once.
func (s Store) Publish(ctx context.Context, r Replica) error {
	rules, err := json.Marshal(r.Rules)
	if err != nil {
		return err
	}
	features := make([]string, len(r.Features))
	for i, feature := range r.Features {
		features[i] = string(feature)
	}
	batch := postgres.Durably() // Durable like an offer, so that this write fails or hangs whenever an offer would.
	batch.Queue(`INSERT INTO sendonce.replica (id, working, queues, features, brands, rules)
		VALUES ($1, $2, coalesce($3::text[], '{}'), $4, coalesce(nullif($5::text::jsonb -> 'brands', 'null'), '{}'), $5::text::jsonb)
		ON CONFLICT (id) DO UPDATE SET working = excluded.working, features = excluded.features, seen_at = now()`,
		r.ID, r.Working, r.Queues, features, string(rules))
	if r.Working {
		// After an outage, each replica finds the others gone, and must not wait for their rows while it holds its own.
		const gone = `id IN (SELECT id FROM sendonce.replica WHERE NOT ` + liveReplica + ` FOR UPDATE SKIP LOCKED)`
		batch.Queue(`DELETE FROM sendonce.replica WHERE `+gone+`
			AND seen_at < greatest(now() - interval '1 hour', (SELECT started_at FROM sendonce.replica WHERE id = $1))`, r.ID)
		batch.Queue(`UPDATE sendonce.replica SET working = false, features = array_remove(features, $1) WHERE working AND `+gone, FeatureRate)
		// Webhooks that are off will never work again, so their failures must not go on warning.
		batch.Queue(`DELETE FROM sendonce.channel WHERE name = $1 AND NOT EXISTS (SELECT FROM sendonce.feature WHERE name LIKE '%webhooks')`, Webhooks)
	}
	return s.send(ctx, batch)
}

// Retire says that the replica has stopped. Its settings stand until a working replica next publishes.
func (s Store) Retire(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, `UPDATE sendonce.replica SET stopped = true, seen_at = now() WHERE id = $1`, id)
	return err
}

// Features lists those that are on.
func (s Store) Features(ctx context.Context) ([]Feature, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT name FROM sendonce.feature ORDER BY name`)
	return pgx.CollectRows(rows, pgx.RowTo[Feature])
}

// OwnQueue names the part of a shared queue that only that replica works.
func OwnQueue(shared, replica string) string { return shared + "|" + replica }

// NextOwnQueue returns the first running replica's own part of the shared queue that sorts after the queue given, or "" if there is none.
// It passes over the asking replica's.
func (s Store) NextOwnQueue(ctx context.Context, shared, asking, after string) (next string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(min(queue COLLATE "C"), '') FROM `+LiveReplicas+` r, unnest(r.queues) AS queue
		WHERE starts_with(queue, $1) AND queue <> $2 AND queue COLLATE "C" > $3`, OwnQueue(shared, ""), OwnQueue(shared, asking), after).Scan(&next)
	return next, err
}
