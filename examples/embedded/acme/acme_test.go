package acme_test

import (
	"testing"

	"github.com/sendonce/sendonce/examples/embedded/acme"
	"github.com/sendonce/sendonce/examples/embedded/acme/acmetest"
	"github.com/sendonce/sendonce/gateway/gatewaytest"
)

func TestItKeepsTheContract(t *testing.T) {
	gatewaytest.Run(t, func(t *testing.T) gatewaytest.Harness {
		url, harness := acmetest.Start(t)
		var err error
		if harness.Gateway, err = acme.New(url, "shop", acmetest.Key); err != nil {
			t.Fatal(err)
		}
		return harness
	})
}
