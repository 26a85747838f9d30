// Package migrations creates and upgrades the Postgres schema "sendonce", which
// holds the ledger and River's tables.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/postgres"
)

// A file's place in name order is its version. A released file is never edited.
// Each runs in one transaction, except those that build an index concurrently or move the notices: see concurrentIndex and moveFile.
//
//go:embed sql/*.sql
var files embed.FS

// firstWithGrants is the migration that gives the schema its privileges. Before it there are none to restore.
const firstWithGrants = 2

// ErrNeeded means that the schema is missing or older than this build.
var ErrNeeded = errors.New("the database schema is missing or out of date: run `sendonce migrate`")

// ErrNewer means that a later build has migrated the database. This one would misread it.
var ErrNewer = errors.New("the database has been migrated by a newer build of sendonce: run that build, or restore the backup from before the upgrade")

// Up applies River's migrations and then ours, and mends what a restore or an interrupted reindex has left.
// Any number of callers may run it at once: they take turns. For a newer schema it returns ErrNewer.
//
// Shipments go on meanwhile. Up waits only briefly for a table's lock, and tries again for up to five minutes.
// It refuses a database that is not UTF-8, or is older than Postgres 15.
func Up(ctx context.Context, databaseURL string) error {
	return UpWithProgress(ctx, databaseURL, func(_, _ int64) {})
}

// UpWithProgress is Up for a caller that shows how far a long migration has come. One that is interrupted goes on from there.
func UpWithProgress(ctx context.Context, databaseURL string, progress Progress) error {
	pool, err := postgres.Open(ctx, databaseURL, postgres.Options{Migrating: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrator{pool: pool, files: files, patience: 5 * time.Minute, progress: progress}.up(ctx)
}

type migrator struct {
	pool  *pgxpool.Pool
	files fs.FS
	// patience is how long one step is tried while a table stays locked.
	patience time.Duration
	progress Progress
}

func (m migrator) up(ctx context.Context) error {
	if err := postgres.CheckServer(ctx, m.pool); err != nil {
		return err
	}
	return m.inTurn(ctx, func() error {
		if err := m.createSchema(ctx); err != nil {
			return fmt.Errorf("create the schema: %w", err)
		}
		names := fileNames(m.files)
		applied, err := appliedVersion(ctx, m.pool)
		if err != nil {
			return err
		}
		if applied > len(names) {
			return ErrNewer
		}
		if err := m.migrateRiver(ctx); err != nil {
			return fmt.Errorf("migrate River's tables: %w", err)
		}
		if applied >= firstWithGrants {
			if err := m.restoreGrants(ctx); err != nil {
				return err
			}
		}
		if err := m.applyAfter(ctx, applied, names); err != nil {
			return err
		}
		return m.dropReindexLeftovers(ctx)
	})
}

func (m migrator) createSchema(ctx context.Context) error {
	return m.transact(ctx, func(tx pgx.Tx) error {
		// CREATE SCHEMA IF NOT EXISTS would need a right that the owner of a ready-made schema may lack.
		_, err := tx.Exec(ctx, `
			DO $$ BEGIN IF to_regnamespace('sendonce') IS NULL THEN CREATE SCHEMA sendonce; END IF; END $$;
			CREATE TABLE IF NOT EXISTS sendonce.migration (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
		return err
	})
}

func (m migrator) restoreGrants(ctx context.Context) error {
	if err := m.transact(ctx, func(tx pgx.Tx) error { return postgres.RepairGrants(ctx, tx) }); err != nil {
		return fmt.Errorf("restore the schema's privileges: %w", err)
	}
	return postgres.CheckGrants(ctx, m.pool)
}

func (m migrator) applyAfter(ctx context.Context, applied int, names []string) error {
	for version := applied + 1; version <= len(names); version++ {
		script, err := fs.ReadFile(m.files, names[version-1])
		if err != nil {
			return err
		}
		if err := m.retrying(ctx, func() error { return m.apply(ctx, version, names[version-1], string(script)) }); err != nil {
			return fmt.Errorf("apply %s: %w", names[version-1], err)
		}
	}
	return nil
}

func (m migrator) apply(ctx context.Context, version int, name, script string) (err error) {
	if index, concurrent := concurrentIndex(script); concurrent {
		script, err = "", m.buildIndex(ctx, index, script)
	} else if name == moveFile {
		script, err = "", m.moveNotices(ctx, script)
	}
	if err != nil {
		return err
	}
	return m.transact(ctx, func(tx pgx.Tx) error {
		if script != "" {
			if _, err := tx.Exec(ctx, outwaitVacuum+";"+script); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `INSERT INTO sendonce.migration VALUES ($1)`, version)
		return err
	})
}

// Check returns ErrNeeded for a schema that is older than this build, and ErrNewer for one that is newer.
// It returns another error for a database that Up would refuse for its version or encoding.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	if err := postgres.CheckServer(ctx, pool); err != nil {
		return err
	}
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
	if applied > len(fileNames(files)) {
		return ErrNewer
	}
	migrator, err := riverMigrator(pool)
	if err != nil {
		return err
	}
	river, err := migrator.Validate(ctx, nil)
	if err != nil {
		return err
	}
	if !river.OK || applied < len(fileNames(files)) {
		return ErrNeeded
	}
	return nil
}

// appliedVersion names no column, because the table's own format has changed too.
func appliedVersion(ctx context.Context, pool *pgxpool.Pool) (version int, err error) {
	err = pool.QueryRow(ctx, `SELECT coalesce(max(n), 0) FROM sendonce.migration AS applied (n)`).Scan(&version)
	return version, err
}

func fileNames(files fs.FS) []string {
	names, _ := fs.Glob(files, "sql/*.sql") // Only a malformed pattern fails.
	return names
}
