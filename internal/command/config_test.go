package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestSendTakesABrandAndPauseNeedsNoRoutesSecret(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, []byte("routes:\n  main: {gateway: bird, from: Acme, api_key: '${KEY}', base_url: '"+shop.SimURL+"'}\nbrands: {acme: {routes: main}}"), 0o600))
	sh := databaseShell(t, shop.DatabaseURL).setting("SENDONCE_CONFIG=" + path)
	sh.fails("line 2: routes.main.api_key reads ${KEY}", "serve")
	sh.ok("pause")

	n := servicetest.Notice(1)
	sh.ok("send", "--id", n.ID, "--to", n.To, "--text", n.Text, "--brand", "Acme ")
	require.Equal(t, "acme", shop.Get(n.ID).Brand)
	sh.typing(asLines(t, n)).fails("another brand", "send")
	n.Brand = "ACME"
	require.Contains(t, sh.typing(asLines(t, n)).ok("send"), "1 repeated")
}

func TestHashPassword(t *testing.T) {
	t.Parallel()
	password := " " + strings.Repeat("ä", 35) + "$"
	hash := shell{t: t}.typing("\ufeff" + password + "\r\n").ok("hash-password")
	require.NoError(t, bcrypt.CompareHashAndPassword([]byte(strings.TrimSpace(hash)), []byte(password)))
	for typed, cause := range map[string]string{"\n": "empty", password + "x": "72 bytes", "a\nb\n": "one line", "\xe4": "UTF-8"} {
		require.Empty(t, shell{t: t}.typing(typed).fails(cause, "hash-password").stdout)
	}
	require.NotContains(t, shell{t: t}.fails("standard input", "hash-password", "hunter2").stderr, "hunter2")
}
