package examples_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/examples/embedded/acme/acmetest"
	"github.com/sendonce/sendonce/gateway/gatewaytest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

const module = "github.com/sendonce/sendonce"

// copyToAShopsModule puts the examples where Go lets nothing import our internal packages.
// The module has our requirements, so it builds from the module cache.
func copyToAShopsModule(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	write := func(path string, content []byte) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), content, 0o600))
	}
	read := func(path string) []byte {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		return content
	}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry os.DirEntry, err error) error {
		if path == "templates" {
			return filepath.SkipDir // A shop copies only its Liquid files.
		}
		// The files at the top are these tests, and no example. Nor is a test that needs our own database.
		if err == nil && !entry.IsDir() && filepath.Dir(path) != "." && path != "embedded/main_test.go" {
			write(path, bytes.ReplaceAll(read(path), []byte(module+"/examples/"), []byte("shop.example/")))
		}
		return err
	}))
	write("go.sum", read("../go.sum"))
	write("go.mod", bytes.Replace(read("../go.mod"), []byte("module "+module), []byte("module shop.example"), 1))
	run(t, goIn(t, dir, "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+root))
	return dir
}

// goIn leaves GOFLAGS alone, because with other flags Go would compile every dependency again.
func goIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	return command
}

func TestTheExamplesWorkInAShopsOwnModule(t *testing.T) {
	t.Parallel()
	dir := copyToAShopsModule(t)
	run(t, goIn(t, dir, "build", "-buildvcs=false", "-o", "bin/", "./..."))
	run(t, goIn(t, dir, "test", "-vet=off", "./..."))

	// The shop's service never starts, and its simulator never sees Acme's messages.
	shop := servicetest.New(t, servicetest.Options{Unverified: true})
	url, provider := acmetest.Start(t)
	provider.FailNextPost(gatewaytest.LoseReply)
	var log strings.Builder
	embedded := exec.CommandContext(t.Context(), filepath.Join(dir, "bin", "embedded"))
	embedded.Env = []string{
		"DATABASE_URL=" + shop.DatabaseURL, "SENDONCE_ADDR=127.0.0.1:0", "ACME_URL=" + url, "ACME_ACCOUNT=shop", "ACME_KEY=" + acmetest.Key,
	}
	embedded.Stderr = &log
	require.NoError(t, embedded.Start())

	n := servicetest.Notice(0)
	shop.Offer(n)
	require.Equal(t, "m1", shop.AwaitSent(n.ID).MessageID)
	require.NoError(t, embedded.Process.Signal(syscall.SIGTERM))
	err := embedded.Wait()
	require.NoError(t, err, log.String())
	require.Equal(t, []string{n.Text}, provider.Texts(n.To))
	require.Equal(t, 1, provider.Posts())
}

func TestTheManualNamesTheVersionsThatEnqueueForces(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/integrate/embedding.md")
	require.NoError(t, err)
	const row = "{{with .Module}}{{if .Main}}| Go | {{.GoVersion}} |{{else}}| `{{.Path}}` | {{.Version}} |{{end}}{{end}}"
	rows, err := goIn(t, ".", "list", "-buildvcs=false", "-deps", "-f", row, module+"/enqueue").Output()
	require.NoError(t, err)
	require.Contains(t, string(rows), "pgx")
	for line := range strings.Lines(string(rows)) {
		require.Contains(t, string(manual), line)
	}
}
