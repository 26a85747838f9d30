// Package outbox relays notices from a table in the order service's own database to the ledger.
//
// A row is the only copy of its notice until the ledger has committed, and is deleted only then.
// A row that is refused stays, with its bytes intact and its problem named.
package outbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Schema makes the table. It is safe to run again.
//
//go:embed schema.sql
var Schema string

// Outbox is one sendonce_outbox table, and the ledger that it feeds.
type Outbox struct {
	pool  *pgxpool.Pool
	store *ledger.Ledger
}

// Open does not connect, so the order service's database may be down.
// Set pooled when a transaction pooler may stand between.
func Open(ctx context.Context, url string, store *ledger.Ledger, pooled bool) (*Outbox, error) {
	pool, err := postgres.Open(ctx, url, postgres.Options{Pooled: pooled})
	if err != nil {
		return nil, fmt.Errorf("SENDONCE_OUTBOX_URL: %w", err)
	}
	return &Outbox{pool: pool, store: store}, nil
}

// Close lets go of the outbox's database, and leaves the ledger open.
func (o *Outbox) Close() { o.pool.Close() }

// Row is a row that was refused.
type Row struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	Problem   string    `json:"problem"`
	// Payload is personal, and is cut just past the longest that a notice may be.
	Payload string `json:"payload"`
}

// payloadBytes reads a payload as UTF-8, whatever the database's encoding. It stops just past
// the length that notice.Parse refuses, so a huge row costs neither side its size.
// SQL_ASCII holds any bytes, and converting bad ones would fail the whole statement.
var payloadBytes = fmt.Sprintf(`convert_to(coalesce(substr(payload, 1, %d), ''),
	CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)`, notice.MaxJSONBytes+2)

// Stuck returns the oldest rows that have a problem.
func (o *Outbox) Stuck(ctx context.Context, limit int) ([]Row, error) {
	rows, _ := o.pool.Query(ctx, `SELECT id, created_at, problem, `+payloadBytes+`
		FROM sendonce_outbox WHERE problem IS NOT NULL ORDER BY id LIMIT $1`, limit)
	stuck, err := pgx.CollectRows(rows, func(from pgx.CollectableRow) (Row, error) {
		var row Row
		var payload []byte
		err := from.Scan(&row.ID, &row.CreatedAt, &row.Problem, &payload)
		row.CreatedAt, row.Payload = row.CreatedAt.UTC(), string(payload)
		return row, err
	})
	return stuck, explain(err)
}

// Retry makes every row that has a problem wait again, and returns how many there were.
func (o *Outbox) Retry(ctx context.Context) (int64, error) {
	tag, err := o.pool.Exec(ctx, `UPDATE sendonce_outbox SET problem = NULL WHERE problem IS NOT NULL`)
	return tag.RowsAffected(), explain(err)
}

// explain says which of the two databases failed, and how to mend the commonest mistake.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == pgerrcode.UndefinedTable {
		return fmt.Errorf("the outbox's database: %w; `sendonce outbox schema` prints the table's SQL", err)
	}
	return fmt.Errorf("the outbox's database: %w", err)
}
