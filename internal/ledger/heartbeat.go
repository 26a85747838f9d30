package ledger

import "context"

// A process that holds sending back says so at least every 30 s. An older report is a dead process's.
const liveHold = `name LIKE 'hold:%' AND seen_at > now() - interval '1 minute'`

// Feature is something that the running service has switched on.
type Feature string

// The features that the ledger's own statements depend on.
const (
	// FeatureWebhooks makes each outcome write a webhook job in its own commit.
	FeatureWebhooks Feature = "webhooks"
	// FeatureRate makes a due notice say that it waits for the rate.
	FeatureRate Feature = "rate"
)

// SetFeature stores the switch, so that a command run without the service's settings acts as it would.
func (l *Ledger) SetFeature(ctx context.Context, feature Feature, on bool) error {
	sql := `DELETE FROM sendonce.feature WHERE name = $1`
	if on {
		sql = `INSERT INTO sendonce.feature (name) VALUES ($1) ON CONFLICT DO NOTHING`
	}
	batch := durably()
	batch.Queue(sql, feature)
	return l.send(ctx, batch)
}

// ReportHold says why a process holds a route's notices back. An empty cause says that it no longer does.
func (l *Ledger) ReportHold(ctx context.Context, process, route, cause string) (err error) {
	name := "hold:" + process + ":" + route
	if cause == "" {
		_, err = l.pool.Exec(ctx, `DELETE FROM sendonce.heartbeat WHERE name = $1 OR (name LIKE 'hold:%' AND NOT (`+liveHold+`))`, name)
	} else {
		_, err = l.pool.Exec(ctx, `INSERT INTO sendonce.heartbeat (name, route, detail) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET detail = excluded.detail, seen_at = now()`, name, route, clean(cause))
	}
	return err
}

// ReportPass says that the reconciler has finished a pass.
func (l *Ledger) ReportPass(ctx context.Context) error { return l.beat(ctx, "reconciler", "") }

func (l *Ledger) beat(ctx context.Context, name, detail string) error {
	_, err := l.pool.Exec(ctx, `INSERT INTO sendonce.heartbeat (name, detail) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET detail = excluded.detail, seen_at = now()`, name, detail)
	return err
}
