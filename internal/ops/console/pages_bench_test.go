package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

var closedNotices = flag.Int("closed", 100_000, "how many closed notices BenchmarkPages starts with")

// BenchmarkPages shows that no page's cost grows with the past: run it with several values of -closed.
func BenchmarkPages(b *testing.B) {
	shop := servicetest.Start(b, servicetest.Options{NoWork: true, Unverified: true})
	shop.Exec(pgtest.InsertClosed(fmt.Sprintf(`SELECT 'shipped-' || n || '-1', '+1202' || 5000000 + n %% 600000, 'Your order has shipped.', 'delivered', '', NULL, NULL,
		now() - (%[1]d - n) * interval '1 second' FROM generate_series(1, %[1]d) n`, *closedNotices)) + `; ANALYZE`)
	hoursAgo := func(n time.Duration) string { return time.Now().Add(-n * time.Hour).UTC().Format(time.RFC3339) }
	support := asSupport(b, shop)
	for name, path := range map[string]string{
		"overview": "/", "all": "/notices", "common state": "/notices?state=delivered", "rare state": "/notices?state=unconfirmed",
		"prefix": "/search?q=shipped-", "phone": "/search?q=202-500-0042", "notice": "/notices/shipped-42-1",
		"order": "/search?q=%231042", "last hour": "/notices?since=" + hoursAgo(1), "an old hour": "/notices?since=" + hoursAgo(21) + "&until=" + hoursAgo(20),
		"rare brand": "/notices?brand=acme", "untold": "/notices?untold_since=" + hoursAgo(24),
	} {
		b.Run(name, func(b *testing.B) {
			for support.t = b; b.Loop(); {
				require.Equal(b, http.StatusOK, support.get(path).status)
			}
		})
	}
}
