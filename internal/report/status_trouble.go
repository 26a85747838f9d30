package report

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// An outage of a few notices opens no breaker, and raises no alarm for minutes. These reads give its cause at once.

// lastDoubt is the newest try on a route that got no clear answer.
type lastDoubt struct {
	At    time.Time
	Cause string
}

// readTrouble must follow readOpen, which adds the routes.
func (s *Status) readTrouble(batch *pgx.Batch) {
	batch.Queue(`SELECT ` + installation.NoneWorks).QueryRow(func(row pgx.Row) error { return row.Scan(&s.Stopped) })
	// Lookups overwrite a notice's detail, so the cause is read from its history.
	batch.Queue(`SELECT n.route, n.last_post_at, n.detail,
			(SELECT lines FROM sendonce.event WHERE seq = n.seq AND strpos(lines, $1) > 0 ORDER BY version LIMIT 1)
		FROM (SELECT DISTINCT ON (route) seq, route, last_post_at, detail FROM sendonce.in_doubt
			WHERE channel = 'sms' AND detail <> '' AND reason = '' AND last_post_at > now() - interval '1 hour' ORDER BY route, last_post_at DESC) n`,
		lifecycle.NoReceipt).Query(func(rows pgx.Rows) error {
		var route, lines string
		var last lastDoubt
		_, err := pgx.ForEachRow(rows, []any{&route, &last.At, &last.Cause, postgres.Text(&lines)}, func() error {
			for line := range strings.Lines(lines) {
				var event lifecycle.Event
				if err := json.Unmarshal([]byte(line), &event); err != nil {
					return err
				}
				if rest, found := strings.CutPrefix(event.Note, lifecycle.NoReceipt); found {
					last.Cause, _, _ = strings.Cut(strings.TrimSuffix(rest, "."), ". ")
					break
				}
			}
			s.addRoute(route).lastDoubt = last
			return nil
		})
		return err
	})
}

// findTrouble gives a route the cause for which it holds texts back, or for which its newest try is in doubt with nothing taken since.
func (s *Status) findTrouble(route *RouteStatus) {
	route.Trouble = route.lastDoubt.Cause
	for _, brand := range s.Brands {
		if brand.progress[route.Name].After(route.lastDoubt.At) {
			route.Trouble = ""
		}
	}
	for _, brand := range s.Brands {
		for _, held := range brand.Held {
			if held.Route == route.Name {
				route.Trouble = held.Cause
			}
		}
	}
}
