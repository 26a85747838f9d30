package installation

import (
	"context"

	"github.com/sendonce/sendonce/internal/postgres"
)

// ReportHold says why a process holds a route's notices back. An empty cause says that it no longer does.
// The view sendonce.hold shows a report for a minute, so a process repeats it at least every 30 s.
func (s Store) ReportHold(ctx context.Context, process, route, cause string) (err error) {
	name := "hold:" + process + ":" + route
	if cause == "" {
		_, err = s.pool.Exec(ctx, `DELETE FROM sendonce.heartbeat WHERE name = $1 OR (name LIKE 'hold:%' AND name NOT IN (SELECT name FROM sendonce.hold))`, name)
	} else {
		_, err = s.pool.Exec(ctx, `INSERT INTO sendonce.heartbeat (name, route, detail) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET detail = excluded.detail, seen_at = now()`, name, route, postgres.Clean(cause))
	}
	return err
}

// ReportPass says that the reconciler has finished a pass.
func (s Store) ReportPass(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO sendonce.heartbeat (name, detail) VALUES ('reconciler', '') ON CONFLICT (name) DO UPDATE SET seen_at = now()`)
	return err
}
