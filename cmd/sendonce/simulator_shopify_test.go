package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestTheSimulatorPostsAsShopifyAndStatusShowsTheDailyLimit(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{
		"SHOPIFY_WEBHOOK_SECRET": "key", "SENDONCE_TEMPLATES": "../../examples/templates", "SENDONCE_DAILY_LIMIT": "1",
	}})
	said := func(args ...string) (string, error) {
		var out strings.Builder
		root := rootCommand(shop.Environ())
		root.SetArgs(args)
		root.SetOut(&out)
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	answer, err := said("simulator", "shopify", "--url", shop.URL+"/shopify/default", "--id", "7", "--carrier", "UPS")
	require.NoError(t, err)
	require.Equal(t, "created: shopify-7\n", answer)
	shop.AwaitSent("shopify-7")
	require.Equal(t, []string{"Your order #1042 has shipped with UPS."}, shop.SentTo("+12025550142"))
	_, err = said("simulator", "shopify", "--url", shop.URL+"/shopify/acme")
	require.ErrorContains(t, err, "a brand that has a key")

	status, err := said("status")
	require.NoError(t, err)
	require.Contains(t, status, "1 of 1 sent in the last 24 hours, so notices wait")
}
