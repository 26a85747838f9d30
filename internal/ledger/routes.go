package ledger

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// Pieces about the brand of a notice n.
const (
	brandOf      = `coalesce(n.brand, 'default')`
	pausedBrands = `ARRAY(SELECT name FROM sendonce.pause WHERE kind = 'brand')`
	pausedRoutes = `ARRAY(SELECT name FROM sendonce.pause WHERE kind = 'route')`
	heldRoutes   = `ARRAY(SELECT coalesce(route, 'default') FROM sendonce.heartbeat WHERE ` + liveHold + `)`

	brandUnknown = brandOf + ` <> ALL(ARRAY(SELECT name FROM sendonce.brand))`
	// A text is held up only if every route of its brand is. A mail takes none of them.
	noticePaused = `(` + pausedAt + ` IS NOT NULL OR ` + brandOf + ` = ANY(` + pausedBrands + `)
		OR n.by_email IS NULL AND ` + brandOf + ` = ANY(ARRAY(SELECT name FROM sendonce.brand WHERE routes <@ ` + pausedRoutes + `)))`
	brandHeld = brandOf + ` = ANY(ARRAY(SELECT name FROM sendonce.brand WHERE routes <@ (` + pausedRoutes + ` || ` + heldRoutes + `)))`
)

// shownReason adds the waits that concern a whole backlog. Storing them on each notice
// would make the writes of an outage grow with the backlog.
const shownReason = `CASE
	WHEN n.state <> 'pending' THEN n.reason
	WHEN ` + brandUnknown + ` THEN 'unconfigured'
	WHEN n.ready_at > now() OR n.reason = 'unconfigured' THEN n.reason
	WHEN ` + noticePaused + ` THEN 'paused'
	WHEN n.reason IN ('held', 'twin') THEN n.reason
	WHEN n.by_email THEN CASE WHEN '` + lifecycle.MailRoute + `' = ANY(` + heldRoutes + `) THEN 'held' ELSE '' END
	WHEN ` + brandHeld + ` THEN 'held'
	WHEN EXISTS (SELECT FROM sendonce.feature WHERE name = 'rate') THEN 'rate'
	ELSE '' END`

// PublishBrands stores the routes of each brand that the service knows. It writes nothing if they are stored already.
func (l *Ledger) PublishBrands(ctx context.Context, brands map[string][]string) error {
	encoded, err := json.Marshal(brands)
	if err != nil {
		return err
	}
	_, err = l.pool.Exec(ctx, `WITH known AS (
			SELECT key AS name, ARRAY(SELECT jsonb_array_elements_text(value)) AS routes FROM jsonb_each($1::text::jsonb)
		), gone AS (
			DELETE FROM sendonce.brand WHERE name NOT IN (SELECT name FROM known)
		)
		INSERT INTO sendonce.brand SELECT * FROM (SELECT * FROM known EXCEPT SELECT * FROM sendonce.brand) changed ORDER BY name
		ON CONFLICT (name) DO UPDATE SET routes = excluded.routes`, string(encoded))
	return err
}

// Brand is a brand that the running service knows.
type Brand struct {
	Name   string   `json:"name"`
	Routes []string `json:"routes"`
}

// Brands returns the brands that a service last published, by name.
func (l *Ledger) Brands(ctx context.Context) ([]Brand, error) {
	rows, _ := l.pool.Query(ctx, `SELECT name, routes FROM sendonce.brand ORDER BY name`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Brand])
}

// PublishCountries stores the countries of the routes that serve only some. It writes nothing if they are stored already.
func (l *Ledger) PublishCountries(ctx context.Context, routes []*routing.Route) error {
	countries := map[string][]string{}
	for _, route := range routes {
		if len(route.Countries) > 0 {
			countries[route.Name] = route.Countries
		}
	}
	encoded, err := json.Marshal(countries)
	if err != nil {
		return err
	}
	_, err = l.pool.Exec(ctx, `WITH known AS (
			SELECT key AS route, ARRAY(SELECT jsonb_array_elements_text(value)) AS countries FROM jsonb_each($1::text::jsonb)
		), gone AS (
			DELETE FROM sendonce.route_countries WHERE route NOT IN (SELECT route FROM known)
		)
		INSERT INTO sendonce.route_countries SELECT * FROM (TABLE known EXCEPT TABLE sendonce.route_countries) changed ORDER BY route
		ON CONFLICT (route) DO UPDATE SET countries = excluded.countries`, string(encoded))
	return err
}
