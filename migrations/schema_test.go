package migrations_test

import (
	"crypto/sha256"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
)

var update = flag.Bool("update", false, "rewrite schema.sql")

//go:embed testdata/describe.sql
var describeSQL string

const regenerate = "go test ./migrations -run SchemaFile -update"

func TestTheSchemaFileIsCurrent(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t, pgtest.Migrated(t))
	var major int
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT current_setting('server_version_num')::integer / 10000`).Scan(&major))
	rows, _ := pool.Query(t.Context(), describeSQL)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)

	source, server := fmt.Sprintf("the migrations %.6x", migrationsDigest(t)), fmt.Sprintf("Postgres %d.", major)
	want := fmt.Sprintf("-- The schema sendonce, without River's tables. It is for reading, and is never run.\n-- Written by `%s`, from %s, on %s\n\n%s\n",
		regenerate, source, server, strings.Join(statements, "\n\n"))
	if *update {
		require.NoError(t, os.WriteFile("schema.sql", []byte(want), 0o600))
	}
	got, err := os.ReadFile("schema.sql")
	require.NoError(t, err)
	header, _, _ := strings.Cut(string(got), "\n\n")
	require.Contains(t, header, source, "run: "+regenerate)
	// Each major version words views and constraints in its own way, so on another the digest must do.
	if strings.HasSuffix(header, server) {
		require.Equal(t, want, string(got), "run: "+regenerate)
	}
}

func migrationsDigest(t *testing.T) []byte {
	t.Helper()
	names, err := filepath.Glob("sql/*.sql")
	require.NoError(t, err)
	digest := sha256.New()
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		digest.Write(text)
	}
	return digest.Sum(nil)
}
