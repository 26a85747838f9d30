package enqueue_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/migrations"
)

// Postgres refuses to prepare a transaction that has notified, so this also shows that an offer does not.
func TestATransactionThatOffersCanBePrepared(t *testing.T) {
	t.Parallel()
	server, err := privatepg.Start(t.Context(), privatepg.Options{Settings: map[string]string{"max_prepared_transactions": "1"}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	require.NoError(t, migrations.Up(t.Context(), server.URL()))
	pool := pgtest.Pool(t, server.URL())

	tx := begin(t, pool)
	require.Equal(t, enqueue.Created, offer(t, tx, shipped(1)).Status)
	_, err = tx.Exec(t.Context(), `PREPARE TRANSACTION 'shipment'`)
	require.NoError(t, err)
	requireStored(t, pool, 0)
	pgtest.Exec(t, server.URL(), `COMMIT PREPARED 'shipment'`)
	requireStored(t, pool, 1)
}
