package metrics

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

var update = flag.Bool("update", false, "rewrite deploy/alerts.yml and the runbook's conditions")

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

// The paragraph under each alarm's heading says how urgent it is, and when it is raised.
func TestGeneratedConditionsInTheRunbookAreCurrent(t *testing.T) {
	const path = "docs/operate/runbook.md"
	runbook := file(t, path)
	for _, c := range append(alarm.Conditions(), down) {
		urgency := map[alarm.Severity]string{alarm.Page: "**Page.** ", alarm.Warning: "**Warning.** "}[c.Severity]
		if c.ByBrand {
			c.When += " Each brand is judged apart."
		}
		heading := "### " + c.Name + "\n\n"
		runbook = regexp.MustCompile(heading+".*").ReplaceAllLiteralString(runbook, heading+urgency+c.When)
	}
	requireCurrent(t, path, runbook)
}

func TestEveryAlarmHasItsSectionInTheRunbook(t *testing.T) {
	t.Parallel()
	require.ElementsMatch(t, append(alarm.Names(), down.Name), find(t, `(?m)^### (Sendonce\w+)$`, file(t, "docs/operate/runbook.md")))
}
