package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/report"
)

var (
	shopifySkipped = describe("shopify_skipped_total", "Shopify's signed webhooks that made no notice, by cause.", "brand", "cause")
	shopifyRefused = describe("shopify_refused_timestamp_seconds", "Since when we have refused the brand's webhooks from Shopify, and taken none.", "brand")
)

func (g gauges) shopify(status report.Status) {
	for _, brand := range status.Brands {
		for _, cause := range installation.SkipCauses() {
			var count int64
			if i := slices.IndexFunc(status.ShopifySkips, func(s installation.ShopifySkip) bool { return s.Brand == brand.Name && s.Cause == cause }); i >= 0 {
				count = status.ShopifySkips[i].Count
			}
			g <- prometheus.MustNewConstMetric(shopifySkipped, prometheus.CounterValue, float64(count), brand.Name, string(cause))
		}
		if brand.Shopify.Failures > 0 {
			g.instant(shopifyRefused, &brand.Shopify.Since, brand.Name)
		}
	}
}
