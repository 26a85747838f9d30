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

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Schema makes the table. It is safe to run again.
//
//go:embed schema.sql
var Schema string

// Outbox is a database's sendonce_outbox table, and the ledger that it feeds.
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

// Address identifies the outbox's database. It is the same for every user that connects to it.
func (o *Outbox) Address() string { return home.AddressOf(o.pool.Config().ConnConfig) }

// Close lets go of the outbox's database, and leaves the ledger open.
func (o *Outbox) Close() { o.pool.Close() }

// Row is a row of the outbox.
type Row = customer.OutboxRow

// payloadBytes stops just past the length that a notice may have, so a huge row costs neither side its size.
// It converts nothing: SQL_ASCII holds any bytes, and a bad one would fail the whole statement.
var payloadBytes = fmt.Sprintf(`convert_to(coalesce(substr(payload, 1, %d), ''), getdatabaseencoding())`, notice.MaxJSONBytes+2)

// Stuck returns the oldest rows that have a problem.
func (o *Outbox) Stuck(ctx context.Context, limit int) ([]Row, error) {
	stuck, _, err := o.Find(ctx, Search{Stuck: true, Limit: limit})
	return stuck[:min(len(stuck), limit)], err
}

// Retry makes every row that has a problem wait again, and returns how many there were.
func (o *Outbox) Retry(ctx context.Context) (retried int64, err error) {
	err = o.eachTable(ctx, func(in table) error {
		tag, err := o.pool.Exec(ctx, `UPDATE `+string(in)+` SET problem = NULL WHERE problem IS NOT NULL`)
		retried += tag.RowsAffected()
		return explain(err)
	})
	return retried, err
}

// ErrDatabase marks a failure of the outbox's database, and not of the ledger's.
var ErrDatabase = errors.New("the outbox's database")

// explain says which of the two databases failed.
func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDatabase, err)
}
