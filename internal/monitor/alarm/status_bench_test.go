package alarm_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

var closedNotices = flag.Int("closed", 100_000, "how many closed notices BenchmarkStatus reads past")

// BenchmarkStatus reads what the alarms need from a month's ledger, in which one notice in 25 failed and was itself a resend one time in four.
func BenchmarkStatus(b *testing.B) {
	shop := servicetest.New(b, servicetest.Options{Unverified: true})
	shop.Exec(fmt.Sprintf(`
		INSERT INTO sendonce.notice (seq, job_id, id, resend_of, state, message_id, recipient, body, fresh_from, ready_at, closed_at)
		SELECT n, 0, 'old-' || 10000000 + n || CASE WHEN n %% 100 = 0 THEN '~2' ELSE '' END, CASE WHEN n %% 100 = 0 THEN 'old-' || 10000000 + n END,
			CASE WHEN n %% 25 = 0 THEN 'undelivered' ELSE 'delivered' END, 'SM' || 10000000 + n, '+1202' || 2000000 + n, repeat('x', 300), at, at, at
		FROM generate_series(1, %[1]d) n, LATERAL (SELECT now() - interval '30 days' * (1 - n / %[1]d.0)) AS time (at)`, *closedNotices))
	shop.Offer(servicetest.Notices(0, 10_000)...)
	shop.Exec(`VACUUM ANALYZE sendonce.notice`)
	for b.Loop() {
		require.Len(b, shop.Status().Untold, 2)
	}
}
