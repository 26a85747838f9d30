package pgtest

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/migrations"
)

const migratedTemplate = "migrated"

//go:embed lab.sql
var labSchema string

// Migrating once and copying the result is much faster than migrating for each test.
var migrateTemplate = sync.OnceValue(func() error {
	url, err := create(migratedTemplate, "template0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := migrations.Up(ctx, url); err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, labSchema)
	return errors.Join(err, conn.Close(ctx))
})

// Migrated returns the URL of a new database with the current schema and no
// notices, which is dropped when the test ends.
func Migrated(tb testing.TB) string {
	tb.Helper()
	require.NoError(tb, migrateTemplate())
	return clone(tb, migratedTemplate)
}
