package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
)

// It is not parallel, because it changes the list.
func TestOneLineAddsAGateway(t *testing.T) {
	var got map[string]string
	builtIn := providers
	t.Cleanup(func() { providers = builtIn })
	providers = append(slices.Clip(builtIn), gateway.Provider{
		Name: "acme",
		Settings: []gateway.Setting{
			{Name: "ACME_KEY", Role: gateway.RoleAccount, Secret: true},
			{Name: "ACME_FROM", Role: gateway.RoleFrom},
			{Name: "ACME_BASE_URL", Role: gateway.RoleBaseURL, Default: "http://127.0.0.1:1/"},
		},
		Lacks: func(given func(string) bool, _ string) []string {
			return slices.DeleteFunc([]string{"ACME_KEY", "ACME_FROM"}, given)
		},
		New: func(values map[string]string, _ string) (gateway.Gateway, error) {
			got = values
			return bird.New(bird.Config{APIKey: "bk_eu1_a", From: values["ACME_FROM"], BaseURL: values["ACME_BASE_URL"]})
		},
	})
	requireMade := func(route Route, key, from string) {
		t.Helper()
		_, err := route.NewGateway("")
		require.NoError(t, err)
		require.Equal(t, map[string]string{"ACME_KEY": key, "ACME_FROM": from, "ACME_BASE_URL": "http://127.0.0.1:1"}, got)
	}
	withRoute := func(route string) string {
		path := filepath.Join(t.TempDir(), "sendonce.yml")
		require.NoError(t, os.WriteFile(path, []byte("routes: {main: {"+route+"}}\nbrands: {shop: {routes: [main]}}\n"), 0o600))
		return "SENDONCE_CONFIG=" + path
	}

	c, err := Load([]string{"SENDONCE_GATEWAY=acme", "ACME_KEY=one", "ACME_FROM=+1 202 555 0100", withRoute("gateway: acme, key: two, from: Shop")}, NeedGateway)
	require.NoError(t, err)
	route, present := c.DefaultRoute()
	require.True(t, present)
	requireMade(route.WithSender(gateway.Sender{From: "Other"}), "one", "Other")
	requireMade(route, "one", "+12025550100")
	requireMade(c.Routes[0], "two", "Shop")

	c, err = Load([]string{"SENDONCE_GATEWAY=acme", "ACME_KEY=one", withRoute(`gateway: acme, key: "${ACME_KEY}", from: Shop`)}, NeedGateway)
	require.NoError(t, err)
	_, present = c.DefaultRoute()
	require.False(t, present, "the key is there only for the file to read")

	for want, environ := range map[string][]string{
		"must be twilio, bird or acme":     {"SENDONCE_GATEWAY=other"},
		"ACME_FROM must be a phone number": {"SENDONCE_GATEWAY=acme", "ACME_KEY=one", "ACME_FROM=?"},
		"is nearly ACME_KEY":               {"SENDONCE_GATEWAY=acme", "ACME_KEYS=one"},
		"is incomplete: key":               {withRoute("gateway: acme, from: Shop")},
	} {
		_, err := Load(environ, NeedGateway)
		require.ErrorContains(t, err, want)
	}
}
