package pgtest_test

import (
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestParallelTestsShareNoTable(t *testing.T) {
	t.Parallel()
	for range 3 {
		for name, database := range map[string]func(testing.TB) string{"empty": pgtest.Empty, "migrated": pgtest.Migrated} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				pool := pgtest.Pool(t, database(t))
				_, err := pool.Exec(t.Context(), "CREATE TABLE mine (id int)")
				require.NoError(t, err)

				var migrated bool
				require.NoError(t, pool.QueryRow(t.Context(), "SELECT to_regclass('sendonce.river_job') IS NOT NULL").Scan(&migrated))
				require.Equal(t, name == "migrated", migrated)
			})
		}
	}
}

func TestDatabaseIsDroppedThoughAConnectionIsLeftOpen(t *testing.T) {
	t.Parallel()
	var url string
	var leaked *pgx.Conn
	t.Run("owner", func(t *testing.T) {
		var err error
		url = pgtest.Empty(t)
		leaked, err = pgx.Connect(t.Context(), url)
		require.NoError(t, err)
	})
	require.Error(t, leaked.Ping(t.Context()))
	_, err := pgx.Connect(t.Context(), url)
	require.ErrorContains(t, err, pgerrcode.InvalidCatalogName)
}
