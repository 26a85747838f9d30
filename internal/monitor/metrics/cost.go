package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sendonce/sendonce/internal/report"
)

var (
	unpriced  = describe("unpriced_texts", "Texts of today and yesterday that the gateway took and has not priced.")
	costToday = describe("brand_today_cost", "The known prices of the brand's texts that arrived today, in UTC.", "brand", "currency")
)

// cost has no series until a price is known, because unknown is not zero.
func (g gauges) cost(status report.Status) {
	g.count(unpriced, status.Unpriced)
	for _, cost := range status.CostToday {
		if price, err := strconv.ParseFloat(cost.Price, 64); err != nil {
			g <- prometheus.NewInvalidMetric(costToday, err)
		} else {
			g.value(costToday, price, cost.Brand, cost.Currency)
		}
	}
}
