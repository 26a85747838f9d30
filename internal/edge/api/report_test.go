package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/report"
)

func TestTheReportKeepsToItsQueryAndTheTokensBrands(t *testing.T) {
	c := withTokens(t, servicetest.Options{})
	rows := func(as *client, query string) []report.ReportRow {
		return decode[report.Report](as.get("/v1/report?"+query), 200).Rows
	}
	require.Contains(t, string(c.get("/v1/report").body), `"rows":[]`)
	c.Offer(branded(1, "acme"), branded(2, "zenith"), branded(3, "zenith"))
	c.Until("all are priced", func() bool { all := rows(c, ""); return len(all) == 1 && all[0].Price == "0.0237" })

	acme := report.ReportRow{Brand: "acme", Country: "US", Notices: 1, Delivered: 1, Segments: 1, Price: "0.0079", Currency: "USD"}
	zenith := report.ReportRow{Brand: "zenith", Country: "US", Notices: 2, Delivered: 2, Segments: 2, Price: "0.0158", Currency: "USD"}
	for _, query := range []string{"by=brand,country", "by=country&by=brand", "by=Brand,+country,brand&since=2020-01-01&until=2999-01-01T00:00:00+02:00"} {
		require.Equal(t, []report.ReportRow{acme, zenith}, rows(c.as("read"), query), query)
	}
	require.Equal(t, []report.ReportRow{zenith}, rows(c, "by=brand,country&brand=Zenith"))
	require.Equal(t, []report.ReportRow{acme}, rows(c.as("acme"), "by=brand,country"))
	require.Equal(t, "0.0079", rows(c.as("acme"), "")[0].Price)
	require.Empty(t, rows(c, "since="+time.Now().Add(time.Minute).UTC().Format(time.RFC3339)))

	c.as("acme").get("/v1/report?brand=zenith").problem(403, "brand")
	c.as("offer").get("/v1/report").problem(403, "")
	for query, field := range map[string]string{
		"by=week": "by", "since=yesterday": "since", "until=2026-02-30": "until", "since=2026-03-01&until=2026-03-01": "since",
		"brand=": "brand", "brand=%00": "brand", "group=day": "group",
	} {
		c.get("/v1/report?"+query).problem(400, field)
	}
}
