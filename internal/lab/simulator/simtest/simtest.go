// Package simtest runs the gateway simulator inside a test.
//
// When TWILIO_OPENAPI names a copy of Twilio's OpenAPI spec, every Twilio
// request and every unspoiled success is checked against it, and a mismatch
// fails the test.
package simtest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// Start serves a new simulator on loopback until the test ends, and returns it
// with its base URL, which serves both protocols.
func Start(tb testing.TB, opts simulator.Options) (sim *simulator.Simulator, baseURL string) {
	tb.Helper()
	sim = simulator.New(opts)
	var handler http.Handler = sim
	if os.Getenv(specVariable) != "" {
		spec, err := twilioSpec()
		if err != nil {
			tb.Fatalf("load the spec named by %s: %v", specVariable, err)
		}
		handler = checked(sim, spec, func(err error) { tb.Errorf("Twilio's spec: %v", err) })
	}
	server := httptest.NewServer(handler)
	tb.Cleanup(func() {
		sim.Close()
		server.Close()
	})
	return sim, server.URL
}
