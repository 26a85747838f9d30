// Package migrations creates and upgrades the Postgres schema "sendonce", which
// holds the ledger and River's tables.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sendonce/sendonce/internal/postgres"
)

// A file's place in name order is its version. A released file is never edited.
//
//go:embed sql/*.sql
var files embed.FS

// ErrNeeded means that the schema is missing or older than this build.
var ErrNeeded = errors.New("the database schema is missing or out of date: run `sendonce migrate`")

// lockID is "sendonce" in ASCII.
const lockID int64 = 0x73656e646f6e6365

// Up applies River's migrations and then ours. Any number of callers may run it at
// once: they take turns. It leaves a newer schema as it is.
func Up(ctx context.Context, databaseURL string) error {
	pool, err := postgres.Open(ctx, databaseURL, postgres.Options{Pooled: true})
	if err != nil {
		return err
	}
	defer pool.Close()

	// A transaction's lock, unlike a session's, also holds behind a transaction pooler.
	lock, err := pool.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback(ctx) }()
	if _, err := lock.Exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '0', true), pg_advisory_xact_lock($1)`, lockID); err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}

	// CREATE SCHEMA IF NOT EXISTS would need a right that the owner of a ready-made schema may lack.
	if _, err := pool.Exec(ctx, `
		DO $$ BEGIN IF to_regnamespace('sendonce') IS NULL THEN CREATE SCHEMA sendonce; END IF; END $$;
		CREATE TABLE IF NOT EXISTS sendonce.migration (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`,
	); err != nil {
		return fmt.Errorf("create the schema: %w", err)
	}
	migrator, err := riverMigrator(pool)
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate River's tables: %w", err)
	}
	return applyOurs(ctx, pool)
}

func applyOurs(ctx context.Context, pool *pgxpool.Pool) error {
	applied, err := appliedVersion(ctx, pool)
	if err != nil {
		return err
	}
	for i, name := range fileNames() {
		version := i + 1
		if version <= applied {
			continue
		}
		script, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, postgres.Durable+";"+string(script)); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, `INSERT INTO sendonce.migration (version) VALUES ($1)`, version)
			return err
		}); err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
	}
	return nil
}

// Check returns ErrNeeded unless the schema is at least as new as this build.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	var exists bool
	if err := pool.QueryRow(ctx, `SELECT to_regclass('sendonce.migration') IS NOT NULL`).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		return ErrNeeded
	}
	applied, err := appliedVersion(ctx, pool)
	if err != nil {
		return err
	}
	migrator, err := riverMigrator(pool)
	if err != nil {
		return err
	}
	river, err := migrator.Validate(ctx, nil)
	if err != nil {
		return err
	}
	if !river.OK || applied < len(fileNames()) {
		return ErrNeeded
	}
	return nil
}

func appliedVersion(ctx context.Context, pool *pgxpool.Pool) (version int, err error) {
	err = pool.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM sendonce.migration`).Scan(&version)
	return version, err
}

func fileNames() []string {
	names, _ := fs.Glob(files, "sql/*.sql") // Only a malformed pattern fails.
	return names
}

func riverMigrator(pool *pgxpool.Pool) (*rivermigrate.Migrator[pgx.Tx], error) {
	return rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: postgres.Schema, Logger: slog.New(slog.DiscardHandler)})
}
