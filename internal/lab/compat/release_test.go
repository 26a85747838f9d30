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

// The releases are commits, so what they promised cannot be edited away. .ci/run names the first too.
const (
	firstRelease = "a8a31f6c78c298071008db7cd6770bcd9193ccc4"
	lastRelease  = "30c14df5438e1db4a6cbfb8c44a91bd155a9df7f"
)

// releasedSource unpacks a release from git.
func releasedSource(t *testing.T, commit string) (dir string) {
	t.Helper()
	var complaint strings.Builder
	archive := exec.CommandContext(t.Context(), "git", "-C", root, "archive", commit)
	archive.Stderr = &complaint
	packed, err := archive.Output()
	require.NoError(t, err, "this test needs a release's commit; in a shallow clone, run `git fetch --unshallow`\n%s", &complaint)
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

func TestAgainstTheReleases(t *testing.T) {
	t.Parallel()
	present := build(t, root)
	for _, commit := range []string{firstRelease, lastRelease} {
		// The subtests share one directory, and so what Go has compiled in it.
		source := releasedSource(t, commit)
		if commit == lastRelease {
			t.Run("the Go API holds", func(t *testing.T) {
				promised := goAPI(t, source)
				require.NotEmpty(t, promised)
				require.Empty(t, without(promised, goAPI(t, root)), "these promises are broken")
			})
			t.Run("the records are kept", func(t *testing.T) { requireRecordsKept(t, filepath.Join(source, "internal/lab/compat/testdata")) })
		}
		released := build(t, source)
		t.Run("an upgrade that forgets to stop "+commit[:7], func(t *testing.T) { upgradeWithoutStopping(t, released, present) })
	}
}

// withdrawn maps each recorded line that was taken back on purpose to the words with which the changelog says so.
var withdrawn = map[string]string{"sendonce_opt_out_key_lost": "`sendonce_opt_out_key_lost`"}

func requireRecordsKept(t *testing.T, released string) {
	lines := func(dir, name string) []string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return strings.Split(string(data), "\n")
	}
	for _, name := range []string{"commands.txt", "migrations.txt", "names.txt", "openapi.txt"} {
		for _, gone := range without(lines(released, name), lines("testdata", name)) {
			require.Contains(t, withdrawn, gone, "this line is gone from %s", name)
			require.Contains(t, string(read(t, "CHANGELOG.md")), withdrawn[gone])
		}
	}
	dumps, err := os.ReadDir(filepath.Join(released, "stored"))
	require.NoError(t, err)
	for _, dump := range dumps {
		name := "stored/" + dump.Name()
		require.Equal(t, lines(released, name), lines("testdata", name), "%s was edited", name)
	}
}
