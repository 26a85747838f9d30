package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestCostKeepsCurrenciesApartAndCountsTheUnpriced(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	support := asSupport(t, shop)
	support.get("/cost").says(t, http.StatusOK, "No text or email has been counted")
	shop.Exec(pgtest.InsertCosts(`
		SELECT (now() AT TIME ZONE 'UTC')::date - age, brand, 'US', route, currency, notices, delivered, 0, segments, price FROM (VALUES
			(0, 'default', 'default', 'USD', 1000, 1000, 1000, 0.1), (1, 'default', 'default', 'USD', 1000, 1000, 2000, 0.2001),
			(1, 'acme', 'spare', 'EUR', 997, 997, 997, 7), (2, 'outlet', 'default', '', 3, 2, 3, 0), (2, 'default', 'email', '', 5, 0, 0, 0),
			(40, 'default', 'default', 'USD', 1, 1, 1, 100)) AS rows (age, brand, route, currency, notices, delivered, segments, price)`))

	month := support.get("/cost")
	month.says(t, http.StatusOK, "7.00 EUR 0.3001 USD Without the unpriced", "Unpriced 3 ", "3,000 In 4,000 segments, and 5 emails", "Delivered 99.9%", "Cost in EUR", "Cost in USD")
	require.Equal(t, 3, strings.Count(month.html, `<rect class="cost"`), "a day with no price has no bar")
	require.Contains(t, month.html, "no price in USD, and 3 texts unpriced")
	require.Contains(t, month.html, "66.6% of 3 texts delivered")
	require.NotContains(t, month.html, "<script")
	support.get("/cost?days=90").says(t, http.StatusOK, "100.3001 USD")
	unpriced := support.get("/cost?brand=outlet")
	unpriced.says(t, http.StatusOK, "Cost Not known")
	require.NotContains(t, unpriced.text, "0.00")
	month.says(t, http.StatusOK, "By brand", "acme 7.00 EUR 0 997", "default 0.3001 USD", "outlet not known 3")
	require.Contains(t, month.html, "<option>outlet</option>", "a brand that has left the settings can be chosen")
	first, last := time.Now().UTC().AddDate(0, 0, -41), time.Now().UTC().AddDate(0, 0, -40)
	support.get("/cost?first="+first.Format(time.DateOnly)+"&last="+last.Format(time.DateOnly)).
		says(t, http.StatusOK, first.Format("2 January 2006")+" to "+last.Format("2 January 2006"), "Cost 100.00 USD")
	for _, query := range []string{"days=1000000", "first=soon", "first=2026-03-02&last=2026-03-01"} {
		support.get("/cost?"+query).says(t, http.StatusBadRequest, "No such span")
	}
}

func TestShopifysSkippedWebhooksAreShownByCause(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	support := asSupport(t, shop)
	require.NotContains(t, support.get("/").text, "Shopify")
	for range 2 {
		require.NoError(t, installation.Of(shop.Ledger).CountShopifySkip(t.Context(), "default", installation.SkipTest, ""))
	}
	support.get("/").says(t, http.StatusOK, "2 skipped A test notification.", "Every customer of the last day has been told")

	require.NoError(t, installation.Of(shop.Ledger).CountShopifySkip(t.Context(), "acme", installation.SkipNoContact, "<i>#1042"))
	support.get("/").says(t, http.StatusOK, "1 skipped acme No usable contact.", "for order <i>#1042", "A parcel from Shopify made no notice, so its customer has not been told")
}
