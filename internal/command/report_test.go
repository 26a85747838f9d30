package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/report"
)

func TestReportForPeopleProgramsAndSpreadsheets(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	require.Contains(t, sh.ok("report"), "No notice that arrived since")
	shop.Exec(pgtest.InsertCosts(`VALUES
		('2026-03-01', '007', 'US', 'main', 'USD', 2, 2, 0, 3, 0.02370), ('2026-03-01', '007', 'US', 'email', '', 1, 0, 0, 0, 0),
		('2026-03-02', 'acme', 'FR', 'spare', 'EUR', 1, 0, 1, 1, 0.07), ('2026-03-31', 'zenith', 'US', 'main', '', 1, 1, 0, 1, 0),
		('2026-04-01', 'acme', 'US', 'main', 'USD', 1, 1, 0, 1, 0.0079)`))
	march := func(more ...string) string {
		return sh.ok(append([]string{"report", "--since", "2026-03-01", "--until", "2026-04-01"}, more...)...)
	}

	require.Equal(t, "day,brand,notices,emails,delivered,undelivered,segments,unpriced,price,currency\r\n"+
		"2026-03-01,'007,3,1,2,0,3,0,0.0237,USD\r\n"+
		"2026-03-02,acme,1,0,0,1,1,0,0.07,EUR\r\n"+
		"2026-03-31,zenith,1,0,1,0,1,1,,\r\n", march("--by", "Brand, day", "--csv"))
	require.Contains(t, march("--by", "route"), "In all, 5 notices for 0.07 EUR and 0.0237 USD. The price of 1 text is not known")
	require.Equal(t, []report.ReportRow{{Country: "FR", Route: "spare", Notices: 1, Undelivered: 1, Segments: 1, Price: "0.07", Currency: "EUR"}},
		decoded[report.Report](t, march("--brand", "Acme", "--by", "route", "--by", "country", "--json")).Rows)

	require.Contains(t, march("--brand", "acmee"), "No notice of the brand acmee that arrived")
	require.Contains(t, march("--brand", "acme", "--brand", "zenith"), "Notices of the brand acme or zenith that arrived")

	sh.fails(`"week" is none of them`, "report", "--by", "day,week")
	sh.fails("must be any of day", "report", "--by", "")
	sh.fails("either --csv or --json", "report", "--csv", "--json")
	sh.fails("for one day, give the next", "report", "--since", "2026-03-01", "--until", "2026-03-01")
	sh.fails("a date (2026-03-01)", "report", "--since", "March")
	sh.fails("is not a brand's name", "report", "--brand", "")
}
