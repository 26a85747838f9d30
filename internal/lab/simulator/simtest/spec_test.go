package simtest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func TestCheckCanFail(t *testing.T) {
	t.Parallel()
	if os.Getenv(specVariable) == "" {
		t.Skip(specVariable + " does not name Twilio's spec")
	}
	spec, err := twilioSpec()
	require.NoError(t, err)
	sim := simulator.New(simulator.Options{})
	t.Cleanup(sim.Close)
	liar := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write([]byte(`{"status":"teleported"}`))
	})

	const valid = "To=%2B12025550101&From=Shop&Body=Shipped"
	for _, tc := range []struct {
		handler                   http.Handler
		method, query, form, want string
	}{
		{sim, http.MethodPost, "", valid + "&ValidityPeriod=60", ""},
		{sim, http.MethodPost, "", "From=Shop&Body=Shipped", `"To"`},
		{sim, http.MethodPost, "", valid + "&ValidityPeriod=soon", "ValidityPeriod"},
		{sim, http.MethodPost, "", valid + "&IdempotencyKey=k", "IdempotencyKey"},
		{sim, http.MethodGet, "?PageSize=1000", "", ""},
		{sim, http.MethodGet, "?PageSize=1001", "", "PageSize"},
		{sim, http.MethodGet, "?DateCreated=2026-01-01", "", "DateCreated"},
		{liar, http.MethodPost, "", valid, "answer to CreateMessage"},
	} {
		path := strings.Replace(listPath, "{AccountSid}", simulator.AccountSID, 1) + tc.query
		r := httptest.NewRequestWithContext(t.Context(), tc.method, path, strings.NewReader(tc.form))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.SetBasicAuth(simulator.AccountSID, simulator.AuthToken)
		var reported error
		checked(tc.handler, spec, func(err error) { reported = err }).ServeHTTP(httptest.NewRecorder(), r)
		if tc.want == "" {
			require.NoError(t, reported)
		} else {
			require.ErrorContains(t, reported, tc.want)
		}
	}
}
