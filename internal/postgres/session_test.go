package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url, postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func setting(t *testing.T, db postgres.Querier, name string) (value string) {
	t.Helper()
	require.NoError(t, db.QueryRow(t.Context(), `SELECT current_setting($1)`, name).Scan(&value))
	return value
}

func TestEveryKindOfRequestIsReadCommitted(t *testing.T) {
	t.Parallel()
	for _, pooled := range []bool{false, true} {
		t.Run(fmt.Sprint("pooled=", pooled), func(t *testing.T) {
			t.Parallel()
			ctx, url := t.Context(), pgtest.Empty(t)
			pgtest.SetDefault(t, url, "default_transaction_isolation", "serializable")
			pgtest.Exec(t, url, `CREATE TABLE seen (level text DEFAULT current_setting('transaction_isolation'),
				n integer UNIQUE DEFERRABLE INITIALLY DEFERRED, padding text)`)
			if pooled {
				url = pgtest.Pooler(t, url)
			}
			pool := open(t, url)
			found, err := postgres.Pooled(ctx, pool)
			require.NoError(t, err)
			require.Equal(t, pooled, found)
			require.Equal(t, pooled, setting(t, pool, "enable_seqscan") == "on", "only a session of our own is tuned")

			const insert = `INSERT INTO seen (n, padding) VALUES ($1, $2)`
			_, err = pool.Exec(ctx, `INSERT INTO seen (n) VALUES (1)`)
			require.NoError(t, err)
			_, err = pool.Exec(ctx, insert, 2, strings.Repeat("x", 4<<20))
			require.NoError(t, err)
			_, err = pool.Exec(ctx, insert, 2, "")
			require.ErrorContains(t, err, "duplicate key", "a commit that fails is reported")
			batch := &pgx.Batch{}
			batch.Queue(postgres.Durable)
			batch.Queue(insert, 3, "")
			require.NoError(t, pool.SendBatch(ctx, batch).Close())
			require.NoError(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				_, err := tx.Exec(ctx, insert, 4, "")
				return err
			}))
			require.NoError(t, pool.Ping(ctx))
			require.NoError(t, pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
				require.Equal(t, "repeatable read", setting(t, tx, "transaction_isolation"), "a stated level stands")
				return nil
			}))

			shop := pgtest.Pool(t, url+"&default_query_exec_mode=exec")
			var committed int
			require.NoError(t, shop.QueryRow(ctx, `SELECT count(*) FROM seen WHERE level = 'read committed'`).Scan(&committed))
			require.Equal(t, 4, committed)
			require.Equal(t, "serializable", setting(t, shop, "transaction_isolation"))
		})
	}
}
