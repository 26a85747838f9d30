package ledger

import (
	"context"

	"github.com/sendonce/sendonce/internal/postgres"
)

// A process that holds sending back says so at least every 30 s. An older report is a dead process's.
const liveHold = `name LIKE 'hold:%' AND seen_at > now() - interval '1 minute'`

// ReportHold says why a process holds a route's notices back. An empty cause says that it no longer does.
func (l *Ledger) ReportHold(ctx context.Context, process, route, cause string) (err error) {
	name := "hold:" + process + ":" + route
	if cause == "" {
		_, err = l.pool.Exec(ctx, `DELETE FROM sendonce.heartbeat WHERE name = $1 OR (name LIKE 'hold:%' AND NOT (`+liveHold+`))`, name)
	} else {
		_, err = l.pool.Exec(ctx, `INSERT INTO sendonce.heartbeat (name, route, detail) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET detail = excluded.detail, seen_at = now()`, name, route, postgres.Clean(cause))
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
