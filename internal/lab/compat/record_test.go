// Package compat_test guards the two promises to users: programs written against a release keep
// working, and data stored by one keeps opening. Its testdata is what has been promised.
package compat_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
)

var update = flag.Bool("update", false, "record additions to the public surface; it never drops a line")

func TestMain(m *testing.M) { pgtest.Main(m) }

// requireOnlyGrown holds facts against the record. Each recorded line must still hold,
// and each new fact must be recorded, so that it is promised on purpose.
func requireOnlyGrown(t *testing.T, name string, facts []string) {
	t.Helper()
	require.NotEmpty(t, facts)
	promised := recorded(t, name)

	require.Empty(t, without(promised, facts), "these promises are broken")
	if *update {
		slices.Sort(facts)
		require.NoError(t, os.WriteFile("testdata/"+name, []byte(strings.Join(slices.Compact(facts), "\n")+"\n"), 0o600))
		return
	}
	require.Empty(t, without(facts, promised), "these are new; to promise them for good, run: go test ./internal/lab/compat -update")
}

func recorded(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
