package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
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

// PauseKind says what a Pause names.
type PauseKind string

// What can be paused by name.
const (
	PauseBrand PauseKind = "brand"
	PauseRoute PauseKind = "route"
)

// Pause is a brand or a route that an operator has paused.
type Pause struct {
	Kind  PauseKind `json:"kind"`
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
}

const pausesSQL = `SELECT kind, name, since FROM sendonce.pause ORDER BY kind, name`

// Pauses lists the paused brands and routes.
func (l *Ledger) Pauses(ctx context.Context) ([]Pause, error) {
	rows, _ := l.pool.Query(ctx, pausesSQL)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Pause])
}

// SetPause pauses or resumes one brand or route. Attempts that are under way finish.
func (l *Ledger) SetPause(ctx context.Context, kind PauseKind, name string, paused bool) error {
	sql := `DELETE FROM sendonce.pause WHERE kind = $1 AND name = $2`
	if paused {
		sql = `INSERT INTO sendonce.pause (kind, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	}
	batch := durably()
	batch.Queue(sql, kind, name)
	return l.send(ctx, batch)
}

// rateSlack lets a post that was asked for a moment late use the time that passed, so that round trips cost no speed.
const rateSlack = 50 * time.Millisecond

// ReserveRate books the next span of a route's time for one post, and returns how long to wait for it.
// It books nothing, and returns false, if that would be longer than patience.
func (l *Ledger) ReserveRate(ctx context.Context, route string, span, patience time.Duration) (wait time.Duration, booked bool, err error) {
	batch := &pgx.Batch{}
	// A booking that a crash forgets costs nothing.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`INSERT INTO sendonce.route_rate AS r VALUES ($1, now() + $2::interval)
		ON CONFLICT (route) DO UPDATE SET next_at = greatest(r.next_at, now() - $4::interval) + $2 WHERE r.next_at < now() + $3::interval
		RETURNING next_at - $2 - clock_timestamp()`, route, span, patience, rateSlack).QueryRow(func(row pgx.Row) error { return row.Scan(&wait) })
	if err = l.send(ctx, batch); errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return wait, err == nil, err
}
