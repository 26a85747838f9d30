package migrations_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

const (
	patience  = time.Minute
	addColumn = `ALTER TABLE sendonce.notice ADD COLUMN later text`
	addIndex  = "-- A comment.\nCREATE INDEX CONCURRENTLY notice_later ON sendonce.notice (created_at);\n"
)

// hold leaves a transaction open after sql, until the returned function or the test's end.
func hold(t *testing.T, pool *pgxpool.Pool, level pgx.TxIsoLevel, sql string) (end func()) {
	t.Helper()
	tx, err := pool.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: level})
	require.NoError(t, err)
	end = func() { _ = tx.Rollback(context.Background()) }
	t.Cleanup(end)
	_, err = tx.Exec(t.Context(), sql)
	require.NoError(t, err)
	return end
}

func holds(t *testing.T, pool *pgxpool.Pool, condition string) (yes bool) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT `+condition).Scan(&yes))
	return yes
}

func awaitLockWait(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	require.Eventually(t, func() bool {
		return holds(t, pool, `EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')`)
	}, patience, 5*time.Millisecond)
}

func ship(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience/2)
	defer cancel()
	result, err := enqueue.Tx(ctx, pool, notice.Notice{ID: "shipped-1", To: "+12025550142", Text: "It has shipped."})
	require.NoError(t, err)
	require.Equal(t, enqueue.Created, result.Status)
}

const indexIsValid = `(SELECT indisvalid FROM pg_index WHERE indexrelid = 'sendonce.notice_later'::regclass)`

func TestAShipmentPassesAMigrationThatWaitsForADump(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"a column": addColumn, "an index": addIndex} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Migrated(t)
			pool := pgtest.Pool(t, url)
			endDump := hold(t, pool, pgx.RepeatableRead, `SELECT FROM sendonce.notice`)
			var migration errgroup.Group
			migration.Go(func() error { return migrations.UpWith(t.Context(), url, script, patience) })
			awaitLockWait(t, pool)

			ship(t, pool)
			endDump()
			require.NoError(t, migration.Wait())
		})
	}
}

func TestRiversMigrationsGiveWayAndTryAgain(t *testing.T) {
	t.Parallel()
	url := pgtest.Migrated(t)
	pool := pgtest.Pool(t, url)
	pgtest.Exec(t, url, `DELETE FROM sendonce.river_migration WHERE version = (SELECT max(version) FROM sendonce.river_migration)`)
	end := hold(t, pool, pgx.ReadCommitted, `LOCK sendonce.river_migration IN SHARE MODE`)
	require.ErrorContains(t, migrations.UpWith(t.Context(), url, addColumn, 0), "migrate River's tables: a table stayed locked")

	var migration errgroup.Group
	migration.Go(func() error { return migrations.Up(t.Context(), url) })
	awaitLockWait(t, pool)
	end()
	require.NoError(t, migration.Wait())
	require.NoError(t, migrations.Check(t.Context(), pool))
}

func TestAMigrationThatNeverGetsItsLockSaysSoAndChangesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.Migrated(t)
	end := hold(t, pgtest.Pool(t, url), pgx.ReadCommitted, `SELECT FROM sendonce.notice`)
	require.ErrorContains(t, migrations.UpWith(t.Context(), url, addColumn, 0), "999_later.sql: a table stayed locked")
	end()
	require.NoError(t, migrations.UpWith(t.Context(), url, addColumn, patience))
}

func TestManyMigratorsBuildAnIndexUnderSerializable(t *testing.T) {
	t.Parallel()
	for _, pooled := range []bool{false, true} {
		t.Run(fmt.Sprint("pooled=", pooled), func(t *testing.T) {
			t.Parallel()
			url := pgtest.Empty(t)
			pgtest.SetDefault(t, url, "default_transaction_isolation", "serializable")
			pool := pgtest.Pool(t, url)
			if pooled {
				url = pgtest.Pooler(t, url)
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			var migrators errgroup.Group
			for range 3 {
				migrators.Go(func() error { return migrations.UpWith(ctx, url, addIndex, patience) })
			}
			require.NoError(t, migrators.Wait())
			require.True(t, holds(t, pool, indexIsValid))
		})
	}
}

// interrupt runs a concurrent index build that meets a dump's snapshot and gives up.
func interrupt(t *testing.T, url, sql string) {
	t.Helper()
	defer hold(t, pgtest.Pool(t, url), pgx.RepeatableRead, `SELECT 1`)()
	_, err := pgtest.Pool(t, url+"&lock_timeout=100").Exec(t.Context(), sql)
	require.ErrorContains(t, err, "lock timeout")
}

func TestAnIndexThatAnEarlierRunLeftIsKeptOrRebuilt(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(url string){
		"whole":   func(url string) { pgtest.Exec(t, url, addIndex) },
		"invalid": func(url string) { interrupt(t, url, addIndex) },
	} {
		url := pgtest.Migrated(t)
		pool := pgtest.Pool(t, url)
		leave(url)
		require.Equal(t, name == "whole", holds(t, pool, indexIsValid))
		require.NoError(t, migrations.UpWith(t.Context(), url, addIndex, patience), name)
		require.True(t, holds(t, pool, indexIsValid), name)
	}
}

func TestWhatAnInterruptedReindexLeftIsDroppedOnceTheDumpEnds(t *testing.T) {
	t.Parallel()
	url := pgtest.Migrated(t)
	pool := pgtest.Pool(t, url)
	interrupt(t, url, `REINDEX INDEX CONCURRENTLY sendonce.river_job_kind`)
	afterMigrating := func() []string {
		require.NoError(t, migrations.Up(t.Context(), url))
		names, err := postgres.ReindexLeftovers(t.Context(), pool)
		require.NoError(t, err)
		return names
	}
	endDump := hold(t, pool, pgx.RepeatableRead, `SELECT FROM sendonce.river_job`)
	require.Equal(t, []string{"river_job_kind_ccnew"}, afterMigrating())
	endDump()
	require.Empty(t, afterMigrating())
}
