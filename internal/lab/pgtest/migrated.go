package pgtest

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/migrations"
)

const migratedTemplate = "migrated"

// Migrating once and copying the result is much faster than migrating for each test.
var migrateTemplate = sync.OnceValue(func() error {
	url, err := create(migratedTemplate, "template0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return migrations.Up(ctx, url)
})

// Migrated returns the URL of a new database with the current schema and no
// notices, which is dropped when the test ends.
func Migrated(tb testing.TB) string {
	tb.Helper()
	require.NoError(tb, migrateTemplate())
	return clone(tb, migratedTemplate)
}
