// Package installation stores what is true of the whole installation, and of no one notice: its replicas and
// their settings, its pauses, holds and rates, and how its exchanges with the outside fare.
package installation

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Store is the installation's side of a ledger's database.
type Store struct{ pool *pgxpool.Pool }

// Of returns the store beside that ledger. It holds no state, so it costs nothing to make.
func Of(book interface{ Pool() *pgxpool.Pool }) Store { return Store{book.Pool()} }

// Name tells this installation from others: the database's name, and the microsecond at which its schema
// was made. Every replica reads the same, by whatever address it connects, and so does a restored backup.
func (s Store) Name(ctx context.Context) (string, error) { return read(ctx, s, QueueName) }

// QueueName adds the read of Name to a batch.
func QueueName(batch *pgx.Batch, into *string) {
	batch.Queue(`SELECT concat(current_database(), ' ', (SELECT extract(epoch FROM since) FROM sendonce.heartbeat WHERE name = 'reconciler'))`).
		QueryRow(func(row pgx.Row) error { return row.Scan(into) })
}

func (s Store) send(ctx context.Context, batch *pgx.Batch) error {
	return s.pool.SendBatch(ctx, batch).Close()
}

// read runs alone what a Queue function adds to a batch.
func read[T any](ctx context.Context, s Store, queue func(*pgx.Batch, *T)) (found T, err error) {
	batch := &pgx.Batch{}
	queue(batch, &found)
	err = s.send(ctx, batch)
	return found, err
}
