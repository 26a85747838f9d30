package alarm_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

var closedNotices = flag.Int("closed", 100_000, "how many closed notices BenchmarkStatus reads past")

// BenchmarkStatus reads what the alarms need from a month's ledger, in which one notice in 25 failed and was itself a resend one time in four.
func BenchmarkStatus(b *testing.B) {
	shop := servicetest.New(b, servicetest.Options{Unverified: true})
	shop.Exec(pgtest.InsertClosed(fmt.Sprintf(`SELECT 'old-' || 10000000 + n || CASE WHEN n %% 100 = 0 THEN '~2' ELSE '' END, '+1202' || 2000000 + n, repeat('x', 300),
			CASE WHEN n %% 25 = 0 THEN 'undelivered' ELSE 'delivered' END, '', CASE WHEN n %% 100 = 0 THEN 'old-' || 10000000 + n END, NULL, now() - interval '30 days' * (1 - n / %[1]d.0)
		FROM generate_series(1, %[1]d) n`, *closedNotices)))
	require.NoError(b, shop.Ledger.CompactTotals(b.Context()))
	shop.Offer(servicetest.Notices(0, 10_000)...)
	shop.Exec(`VACUUM ANALYZE`)
	for b.Loop() {
		require.Len(b, shop.Status().Untold, 2)
	}
}
