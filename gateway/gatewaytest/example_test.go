package gatewaytest_test

import (
	"testing"

	"github.com/sendonce/sendonce/gateway/gatewaytest"
)

func ExampleRun() {
	// newHarness starts a fake of the provider, and points an adapter at it.
	newHarness := adapters["bird"].harness

	// This is the whole of the adapter's conformance test.
	_ = func(t *testing.T) { gatewaytest.Run(t, newHarness) }
}
