package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPostgres14IsTheOldest(t *testing.T) {
	require.EqualError(t, server{13, "UTF8", "UTF8"}.check(), "Postgres 13 is too old: use Postgres 14 or later")
	require.NoError(t, server{14, "UTF8", "UTF8"}.check())
}
