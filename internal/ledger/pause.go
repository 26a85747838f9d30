package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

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
