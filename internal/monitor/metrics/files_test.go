package metrics

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// These tests hold the dashboard and the docs to what the code exports.

func file(t *testing.T, path string) string {
	text, err := os.ReadFile("../../../" + path)
	require.NoError(t, err)
	return string(text)
}

func find(t *testing.T, pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	require.NotEmpty(t, groups, pattern)
	return groups
}

func TestEveryMetricNamedIsExportedAndEveryOneExportedIsDocumented(t *testing.T) {
	t.Parallel()
	now := new(time.Now())
	body := scrape(t.Context(), New(Config{
		Ledger: func(context.Context) (report.Status, error) {
			return report.Status{
				OldestDue: now, OldestUnconfirmed: now, LastProgress: now,
				Held: []report.Held{{Count: 1}}, Doubts: []report.Doubts{{Count: 1}}, Webhooks: installation.Trouble{Failures: 1},
				Mail: report.MailStatus{
					Open: map[notice.State]int64{notice.Pending: 1}, LastDay: map[notice.State]int64{notice.Accepted: 1}, Untried: report.MailWait{Count: 1},
				},
				Replies:   report.ReplyStatus{UnreadSince: now},
				CostToday: []report.DayCost{{Brand: "acme", Price: "0.0079", Currency: "USD"}},
				Lacks:     []report.Lack{{Count: 1}}, Routes: []report.RouteStatus{{Name: "main", Brands: []string{"acme"}}},
				Brands: []report.BrandStatus{{
					Name: "acme", Shopify: installation.Trouble{Failures: 1}, OldestDue: now, LastProgress: now, Held: []report.Held{{Fault: gateway.FaultSender}},
					Open: map[notice.State]int64{notice.Pending: 1}, LastDay: map[notice.State]int64{notice.Delivered: 1},
				}},
			}, nil
		},
		Outbox:  func(context.Context) (outbox.Summary, error) { return outbox.Summary{Oldest: now}, nil },
		OptOuts: func(context.Context) (map[string]int64, error) { return map[string]int64{}, nil },
		Routes:  []string{"main"},
		Log:     zap.NewNop(),
	}), "").Body.String()
	families := find(t, `# TYPE (sendonce_\w+)`, body)
	exported := append(find(t, `(?m)^(sendonce_\w+)`, body), families...)

	for _, path := range []string{"deploy/alerts.yml", "deploy/alerts_test.yml", "deploy/grafana.json", "docs/reference/metrics.md"} {
		require.Subset(t, exported, find(t, `\b(sendonce_\w+)`, file(t, path)), path)
	}
	require.ElementsMatch(t, families, find(t, "`(sendonce_\\w+)", file(t, "docs/reference/metrics.md")))
	require.True(t, json.Valid([]byte(file(t, "deploy/grafana.json"))))
}
