package metrics

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

var update = flag.Bool("update", false, "rewrite deploy/alerts.yml and the manual's lists of alarms")

// down is the one alert that no replica can raise.
var down = alarm.Condition{
	Name: "SendonceDown", Severity: alarm.Page, Next: "sendonce doctor",
	Short: "The service or its database does not answer",
	When:  "No replica could be scraped for two minutes. Only Prometheus raises this.",
}

const rulesHead = `# Generated from internal/monitor/alarm/table.go by: go test ./internal/monitor/metrics -run Generated -update
#
# Alerting rules for Prometheus 2.42 or later. docs/operate/monitoring.md says how to load them.
# The scrape job must be named "sendonce", and another installation's "sendonce-staging" or the like.
# "for" lets a service that has just started catch up. "keep_firing_for" rides out a missed scrape.
groups:
  - name: sendonce
    rules:
      # Add an absent() for each further installation, or its targets can vanish unnoticed.
      - alert: SendonceDown
        expr: max by (job) (up{job=~"sendonce.*"}) == 0 or absent(up{job="sendonce"})
        for: 2m
`

const ruleHead = `
      - alert: %[1]s
        expr: max by (job, brand) (sendonce_alarm{name=%[1]q}) > 0
        for: 1m
        keep_firing_for: 1m
`

func ruleTail(c alarm.Condition) string {
	summary := c.Short + "."
	if c.ByBrand {
		summary = "{{ with $labels.brand }}Brand {{ . }}: {{ end }}" + summary
	}
	return fmt.Sprintf(`        labels:
          severity: %s
        annotations:
          summary: %q
          next: %s
          runbook_url: %s
`, c.Severity, summary, c.Next, alarm.Alarm{Name: c.Name}.Runbook())
}

func requireCurrent(t *testing.T, path, want string) {
	if *update {
		require.NoError(t, os.WriteFile("../../../"+path, []byte(want), 0o644))
	}
	require.Equal(t, want, file(t, path), "run: go test ./internal/monitor/metrics -run Generated -update")
}

func TestGeneratedRulesAreCurrent(t *testing.T) {
	var rules strings.Builder
	rules.WriteString(rulesHead + ruleTail(down))
	for _, name := range scraped() {
		rules.WriteString(fmt.Sprintf(ruleHead, name) + ruleTail(alarm.Named(name)))
	}
	requireCurrent(t, "deploy/alerts.yml", rules.String())
}

// Each page has two lists, of what pages and of what warns.
func TestGeneratedListsOfAlarmsAreCurrent(t *testing.T) {
	list := regexp.MustCompile(`(?m)(^\| \[Sendonce.*\n)+`)
	for path, rest := range map[string]func(c alarm.Condition, anchor string) string{
		"docs/operate/monitoring.md": func(c alarm.Condition, anchor string) string { return "(runbook.md#" + anchor + ") | " + c.When },
		"docs/operate/runbook.md":    func(c alarm.Condition, anchor string) string { return "(#" + anchor + ") | " + c.Short },
	} {
		rows := map[alarm.Severity]string{}
		for _, c := range slices.Insert(alarm.Conditions(), 0, down) {
			rows[c.Severity] += "| [" + c.Name + "]" + rest(c, alarm.Alarm{Name: c.Name}.Anchor()) + " |\n"
		}
		around := list.Split(file(t, path), -1)
		require.Len(t, around, 3, path)
		requireCurrent(t, path, around[0]+rows[alarm.Page]+around[1]+rows[alarm.Warning]+around[2])
	}
}

func TestEveryAlarmHasItsSectionInTheRunbook(t *testing.T) {
	t.Parallel()
	require.ElementsMatch(t, append(alarm.Names(), down.Name), find(t, `(?m)^#+ (Sendonce\w+)$`, file(t, "docs/operate/runbook.md")))
}
