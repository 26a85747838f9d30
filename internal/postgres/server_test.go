package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPostgres15IsTheOldest(t *testing.T) {
	require.EqualError(t, server{14, "UTF8", "UTF8"}.check(), "Postgres 14 is too old: use Postgres 15 or later")
	require.NoError(t, server{15, "UTF8", "UTF8"}.check())
}
