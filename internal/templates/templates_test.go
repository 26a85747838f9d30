package templates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func folder(t testing.TB, files map[string]string) *Set {
	t.Helper()
	set := Open(t.TempDir())
	for name, source := range files {
		set.write(t, name, source)
	}
	return set
}

func (s *Set) write(t testing.TB, name, source string) {
	t.Helper()
	path := filepath.Join(s.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(source), 0o644))
}

func renderText(t *testing.T, source, data string) (string, error) {
	t.Helper()
	return folder(t, map[string]string{"t.liquid": source}).Text(Request{Name: "t", Data: data})
}

func requireLack(t *testing.T, err error, field, detail string) {
	t.Helper()
	var lack *Lack
	require.ErrorAs(t, err, &lack)
	require.Contains(t, lack.Detail, detail)
	require.Equal(t, field, lack.Field, lack.Detail)
	require.NotContains(t, strings.ToLower(lack.Detail), "secret")
}
