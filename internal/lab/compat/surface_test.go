package compat_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// root is the module's directory.
const root = "../../.."

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return data
}

// Other tests keep these two pages equal to the code.
func TestSettingsAndMetricsKeepTheirNames(t *testing.T) {
	var facts []string
	for page, name := range map[string]string{"docs/reference/settings.md": "(?m)^\\| `([A-Z][A-Z_]+)", "docs/reference/metrics.md": "`(sendonce_[a-z_]+)"} {
		matches := regexp.MustCompile(name).FindAllSubmatch(read(t, page), -1)
		require.NotEmpty(t, matches, page)
		for _, match := range matches {
			facts = append(facts, string(match[1]))
		}
	}
	requireOnlyGrown(t, "names.txt", facts)
}

func TestReleasedMigrationsAreNeverEdited(t *testing.T) {
	files, err := os.ReadDir(root + "/migrations/sql")
	require.NoError(t, err)
	var facts []string
	for i, file := range files {
		facts = append(facts, fmt.Sprintf("%d %s %x", i+1, file.Name(), sha256.Sum256(read(t, "migrations/sql/"+file.Name()))))
	}
	requireOnlyGrown(t, "migrations.txt", facts)
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:-\w, |    )(--[a-z-]+)`)
)

func TestCommandsKeepTheirNamesAndFlags(t *testing.T) {
	binary := build(t, root)
	var facts []string
	for paths := [][]string{nil}; len(paths) > 0; paths = paths[1:] {
		help, err := exec.CommandContext(t.Context(), binary, append(slices.Clip(paths[0]), "--help")...).Output()
		require.NoError(t, err)
		_, usage, _ := strings.Cut(string(help), "Usage:")
		for _, flag := range helpFlag.FindAllStringSubmatch(usage, -1) {
			facts = append(facts, strings.Join(slices.Concat([]string{"sendonce"}, paths[0], flag[1:]), " "))
		}
		for _, command := range helpCommand.FindAllStringSubmatch(usage, -1) {
			if name := command[1]; name != "help" && name != "completion" && name != "sendonce" {
				paths = append(paths, append(slices.Clip(paths[0]), name))
			}
		}
	}
	requireOnlyGrown(t, "commands.txt", facts)
}
