package migrations

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

var createConcurrently = regexp.MustCompile(`(?m)^CREATE (?:UNIQUE )?INDEX CONCURRENTLY (?:IF NOT EXISTS )?(\w+)\s`)

// concurrentIndex names the index of a script that is one CREATE INDEX CONCURRENTLY, which is how an index is added
// to a table that is in use. Postgres refuses such a script if it holds a second statement.
func concurrentIndex(script string) (name string, ok bool) {
	match := createConcurrently.FindStringSubmatch(script)
	if match == nil {
		return "", false
	}
	return match[1], true
}

// buildIndex runs outside a transaction, so an earlier run may have left the index whole, or invalid.
func (m migrator) buildIndex(ctx context.Context, name, script string) error {
	index := pgx.Identifier{postgres.Schema, name}.Sanitize()
	var valid bool
	switch err := m.pool.QueryRow(ctx, `SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass($1)`, index).Scan(&valid); {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil:
		return err
	case valid:
		return nil
	default:
		if _, err := m.pool.Exec(ctx, `DROP INDEX CONCURRENTLY `+index); err != nil {
			return err
		}
	}
	_, err := m.pool.Exec(ctx, script)
	return err
}

// dropReindexLeftovers leaves an index whose table is locked, as by the dump that caused it.
// That is no reason to hold up an upgrade, and `doctor` goes on naming it.
func (m migrator) dropReindexLeftovers(ctx context.Context) error {
	names, err := postgres.ReindexLeftovers(ctx, m.pool)
	if err != nil {
		return fmt.Errorf("look for invalid indexes: %w", err)
	}
	for _, name := range names {
		if err := m.transact(ctx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `DROP INDEX IF EXISTS `+pgx.Identifier{postgres.Schema, name}.Sanitize())
			return err
		}); err != nil && !lostLock(err) {
			return fmt.Errorf("drop the invalid index %s: %w", name, err)
		}
	}
	return nil
}
