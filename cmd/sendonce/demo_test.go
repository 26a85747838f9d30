package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// It is not parallel, because it sets the process's environment.
func TestDemoIgnoresTheUsersSettings(t *testing.T) {
	theirs := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the demo called the user's own %s", r.URL.Path)
	}))
	defer theirs.Close()
	for name, value := range map[string]string{
		"DATABASE_URL": "postgres://" + theirs.Listener.Addr().String(), "PGOPTIONS": "-c default_transaction_read_only=on",
		"BIRD_BASE_URL": theirs.URL, "PAGERDUTY_EVENTS_URL": theirs.URL, "SENDONCE_ONLY_TO": "+12025550199",
	} {
		t.Setenv(name, value)
	}

	var out strings.Builder
	cmd := demoCommand()
	cmd.SetOut(&out)
	cmd.SetArgs([]string{"--once", "--gateway", "Bird"})
	require.NoError(t, cmd.ExecuteContext(t.Context()))
	require.Regexp(t, `vanished .* delivered +1 text\n`, out.String())
}

func TestDemoNamesItsGateways(t *testing.T) {
	t.Parallel()
	cmd := demoCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs([]string{"--gateway", "pigeon"})
	require.EqualError(t, cmd.ExecuteContext(t.Context()), "--gateway must be twilio or bird")
}
