package migrations_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestManyMigratorsAtOnceAllSucceed(t *testing.T) {
	t.Parallel()
	url := pgtest.Empty(t)
	pool := pgtest.Pool(t, url)
	require.ErrorIs(t, migrations.Check(t.Context(), pool), migrations.ErrNeeded)

	var migrators errgroup.Group
	for range 4 {
		// The lock takes a connection of its own, whatever the URL allows.
		migrators.Go(func() error { return migrations.Up(t.Context(), url+"&pool_max_conns=1") })
	}
	require.NoError(t, migrators.Wait())
	require.NoError(t, migrations.Check(t.Context(), pool))

	var outside int
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace`).Scan(&outside))
	require.Zero(t, outside, "everything lives in the schema sendonce")
}

func TestCheckRefusesAnOlderSchemaAndANewer(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]error{
		`INSERT INTO sendonce.migration VALUES (999)`:                                                              migrations.ErrNewer,
		`INSERT INTO sendonce.river_migration (line, version) VALUES ('main', 999)`:                                nil,
		`DELETE FROM sendonce.migration WHERE number > 1`:                                                          migrations.ErrNeeded,
		`DELETE FROM sendonce.river_migration WHERE version = (SELECT max(version) FROM sendonce.river_migration)`: migrations.ErrNeeded,
	} {
		url := pgtest.Migrated(t)
		pool := pgtest.Pool(t, url)
		_, err := pool.Exec(t.Context(), change)
		require.NoError(t, err)
		require.ErrorIs(t, migrations.Check(t.Context(), pool), want, change)
		if !errors.Is(want, migrations.ErrNeeded) {
			require.ErrorIs(t, migrations.Up(t.Context(), url), want, change)
		}
	}
}

// Postgres refuses to update or delete from a published table that has no replica identity.
func TestEveryTableCanBeChangedUnderAPublicationForAllTables(t *testing.T) {
	t.Parallel()
	url := pgtest.Empty(t)
	pgtest.Exec(t, url, `CREATE PUBLICATION everything FOR ALL TABLES`)
	require.NoError(t, migrations.Up(t.Context(), url))
	pool := pgtest.Pool(t, url)
	rows, _ := pool.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'sendonce'`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.Subset(t, tables, []string{"total_change", "river_job"})
	for _, table := range tables {
		_, err := pool.Exec(t.Context(), `DELETE FROM sendonce.`+table)
		require.NoError(t, err, "give %s a primary key, or REPLICA IDENTITY FULL", table)
	}
}
