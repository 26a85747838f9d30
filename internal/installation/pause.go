package installation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// PauseKind says what a Pause names.
type PauseKind string

// What can be paused by name.
const (
	PauseBrand PauseKind = "brand"
	PauseRoute PauseKind = "route"
)

// Pause is a brand or a route that an operator has paused. With no Kind and no Name, it is all sending.
type Pause struct {
	Kind  PauseKind `json:"kind"`
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
	// By is who made it, if that is known.
	By string `json:"by,omitempty"`
}

// Pauses lists the paused brands and routes.
func (s Store) Pauses(ctx context.Context) ([]Pause, error) { return read(ctx, s, QueuePauses) }

// QueuePauses adds the read of Pauses to a batch.
func QueuePauses(batch *pgx.Batch, into *[]Pause) {
	batch.Queue(`SELECT kind, name, since, made_by FROM sendonce.pause WHERE kind <> '' ORDER BY kind, name`).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Pause])
		return err
	})
}

// SwitchPause begins or ends a pause. One that stands already keeps its time and its maker. Attempts that are under way finish.
func (s Store) SwitchPause(ctx context.Context, pause Pause, on bool) error {
	batch := postgres.Durably()
	if on {
		batch.Queue(`INSERT INTO sendonce.pause (kind, name, made_by) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, pause.Kind, pause.Name, postgres.Clean(pause.By))
		return s.send(ctx, batch)
	}
	if batch.Queue(`DELETE FROM sendonce.pause WHERE kind = $1 AND name = $2`, pause.Kind, pause.Name); pause.Kind == "" {
		batch.Queue(`SELECT sendonce.resume_send_queue()`)
	}
	return s.send(ctx, batch)
}

// Byline is " by NAME", or empty if nobody is known to have made the pause.
func (p Pause) Byline() string {
	if p.By == "" {
		return ""
	}
	return " by " + p.By
}
