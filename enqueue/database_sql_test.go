package enqueue_test

import (
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

func TestNoticesCommitOrRollBackWithADatabaseSQLTransaction(t *testing.T) {
	pool := migrated(t)
	db := stdlib.OpenDBFromPool(pool)
	defer func() { require.NoError(t, db.Close()) }()
	changed := shipped(1)
	changed.Text = "Other words."

	for _, commit := range []bool{false, true} {
		tx, err := db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		results, err := enqueue.ManySQLTx(t.Context(), tx, []notice.Notice{shipped(1), {ID: "no-number", Text: "Shipped."}, shipped(1), changed})
		require.NoError(t, err)
		var statuses []enqueue.Status
		for _, result := range results {
			statuses = append(statuses, result.Status)
		}
		require.Equal(t, []enqueue.Status{enqueue.Created, enqueue.Invalid, enqueue.Repeated, enqueue.Conflict}, statuses)
		if commit {
			require.NoError(t, tx.Commit())
			requireStored(t, pool, 1)
		} else {
			require.NoError(t, tx.Rollback())
			requireStored(t, pool, 0)
		}
	}
}
