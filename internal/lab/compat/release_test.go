package compat_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// firstRelease is a commit, so what it promised cannot be edited away. .ci/run names it too.
const firstRelease = "a8a31f6c78c298071008db7cd6770bcd9193ccc4"

// releasedSource unpacks the first release from git.
func releasedSource(t *testing.T) (dir string) {
	t.Helper()
	var complaint strings.Builder
	archive := exec.CommandContext(t.Context(), "git", "-C", root, "archive", firstRelease)
	archive.Stderr = &complaint
	packed, err := archive.Output()
	require.NoError(t, err, "this test needs the first release's commit; in a shallow clone, run `git fetch --unshallow`\n%s", &complaint)
	dir = t.TempDir()
	unpack := exec.CommandContext(t.Context(), "tar", "-x", "-f", "-", "-C", dir)
	unpack.Stdin = bytes.NewReader(packed)
	output, err := unpack.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return dir
}

// build returns the sendonce command of the module in dir.
func build(t *testing.T, dir string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), "sendonce")
	command := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/sendonce")
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

// The subtests share one directory, and so what Go has compiled in it.
func TestAgainstTheFirstRelease(t *testing.T) {
	t.Parallel()
	source := releasedSource(t)
	t.Run("its Go API holds", func(t *testing.T) {
		promised := goAPI(t, source)
		require.NotEmpty(t, promised)
		require.Empty(t, without(promised, goAPI(t, root)), "these promises are broken")
	})
	t.Run("its records are kept", func(t *testing.T) { requireRecordsKept(t, filepath.Join(source, "internal/compat/testdata")) })
	released, present := build(t, source), build(t, root)
	t.Run("its binary works through an upgrade", func(t *testing.T) { upgradeUnderLoad(t, released, present) })
	t.Run("its binary keeps away from opt-outs", func(t *testing.T) { optOutsBeside(t, released, present) })
	t.Run("its binary keeps away from templates and mail", func(t *testing.T) { templatesBeside(t, released, present) })
	for _, gateway := range []string{"twilio", "bird"} {
		t.Run("its binary keeps away from brands on "+gateway, func(t *testing.T) { brandsBeside(t, released, present, gateway) })
	}
}

func requireRecordsKept(t *testing.T, released string) {
	lines := func(dir, name string) []string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return strings.Split(string(data), "\n")
	}
	for _, name := range []string{"commands.txt", "migrations.txt", "names.txt", "openapi.txt"} {
		require.Empty(t, without(lines(released, name), lines("testdata", name)), "these lines are gone from %s", name)
	}
	for _, name := range []string{"stored/001.sql", "stored/001.json"} {
		require.Equal(t, lines(released, name), lines("testdata", name), "%s was edited", name)
	}
}
