package metrics

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// These tests hold the rules, the dashboard and the docs to what the code exports.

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

	for _, path := range []string{"deploy/alerts.yml", "deploy/alerts_test.yml", "deploy/grafana.json", "docs/monitoring.md"} {
		require.Subset(t, exported, find(t, `\b(sendonce_\w+)`, file(t, path)), path)
	}
	require.ElementsMatch(t, families, find(t, "(?m)^\\| `(sendonce_\\w+)", file(t, "docs/monitoring.md")))
	require.True(t, json.Valid([]byte(file(t, "deploy/grafana.json"))))
}

func TestEveryAlertHasItsSectionInTheRunbook(t *testing.T) {
	t.Parallel()
	rules, sections := file(t, "deploy/alerts.yml"), find(t, `(?m)^#+ (\w+)$`, file(t, "docs/runbook.md"))
	names := find(t, `- alert: (\w+)`, rules)
	require.Subset(t, sections, names)
	require.Subset(t, sections, alarm.Names())

	var want []string
	for _, name := range names {
		want = append(want, "https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#"+strings.ToLower(name))
		require.Equal(t, want[len(want)-1], alarm.Alarm{Name: name}.Runbook())
	}
	require.Equal(t, want, find(t, `runbook_url: (\S+)`, rules))
}

func TestRulesPageAndWarnAsThePagerDoes(t *testing.T) {
	t.Parallel()
	rules, names := map[string]string{}, map[alarm.Severity][]string{}
	for _, rule := range strings.Split(file(t, "deploy/alerts.yml"), "- alert: ")[1:] {
		name, _, _ := strings.Cut(rule, "\n")
		// Prometheus sees a failed scrape, whether the service or its database is gone.
		if name == "SendonceDown" {
			name = alarm.DatabaseUnreachable
		}
		severity := alarm.Severity(find(t, `severity: (\w+)`, rule)[0])
		rules[name], names[severity] = rule, append(names[severity], name)
	}
	require.Equal(t, map[alarm.Severity][]string{alarm.Page: alarm.Pages(), alarm.Warning: alarm.Warnings()}, names)

	atLeast := func(d time.Duration) string { return fmt.Sprintf(">= %g\n", d.Seconds()) }
	stall, sample := alarm.StallLimit, fmt.Sprintf(">= %d\n", alarm.MinimumSample)
	for name, limits := range map[string][]string{
		alarm.DatabaseUnreachable: {fmt.Sprintf("for: %gm\n", alarm.DatabaseGrace.Minutes())},
		alarm.SenderRefused:       {atLeast(alarm.Grace)},
		alarm.Unconfigured:        {atLeast(alarm.Grace)},
		alarm.SendingStalled:      {atLeast(stall), fmt.Sprintf("< %g\n", stall.Seconds())},
		alarm.MailStalled:         {atLeast(stall)},
		alarm.ShopifyRefused:      {atLeast(alarm.Grace)},
		alarm.ReconcilerSilent:    {atLeast(alarm.SilenceLimit)},
		alarm.UnconfirmedBacklog:  {"sendonce_page_threshold_notices"},
		alarm.UnconfirmedOld:      {"sendonce_page_threshold_seconds", fmt.Sprintf(", %g)", alarm.ControlLimit.Seconds())},
		alarm.MostlyUndelivered:   {sample},
		alarm.NothingSent:         {sample},
		alarm.CustomersMissed:     {"sendonce_page_threshold_notices"},
		alarm.OutboxStalled:       {atLeast(stall), fmt.Sprintf("[%gm]", stall.Minutes())},
		alarm.MostlyRejected:      {sample},
		alarm.ManyUntold:          {sample, fmt.Sprintf("/ %d\n", alarm.UntoldShare-1), fmt.Sprintf(", %d)", alarm.UntoldCrowd)},
		alarm.RepliesUnread:       {atLeast(alarm.UnreadLimit)},
		alarm.WebhooksFailing:     {atLeast(alarm.Grace)},
	} {
		for _, limit := range limits {
			require.Contains(t, rules[name], limit, name)
		}
	}
}
