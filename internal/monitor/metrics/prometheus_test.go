//go:build prometheus

package metrics_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

const prometheusConfig = `
global: {scrape_interval: 5s, evaluation_interval: 2s}
rule_files: [%q]
alerting:
  alertmanagers: [{static_configs: [{targets: [%q]}]}]
scrape_configs:
  - job_name: sendonce
    authorization: {credentials: scrape-token}
    static_configs: [{targets: [%q, %q]}]
`

const alertmanagerConfig = `
global: {pagerduty_url: %q}
route: {receiver: on-call, group_by: [alertname, job], group_wait: 1s, group_interval: 2s}
receivers:
  - name: on-call
    pagerduty_configs:
      - routing_key: %q
        description: '{{ .CommonLabels.alertname }}: {{ .CommonAnnotations.summary }} Next: {{ .CommonAnnotations.next }}'
`

// It loads deploy/alerts.yml unchanged, so it takes over two minutes.
func TestFaultPagesAndResolvesThroughPrometheusAndAlertmanager(t *testing.T) {
	duty := pagertest.Start(t)
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{
		"SENDONCE_METRICS_TOKEN": "scrape-token", "SENDONCE_PAGE_AGE": "3s", "PAGERDUTY_EVENTS_URL": duty.URL,
	}})
	replica := shop.AddReplica()
	rules, err := filepath.Abs("../../../deploy/alerts.yml")
	require.NoError(t, err)
	alertmanager := launch(t, "prometheus-alertmanager", fmt.Sprintf(alertmanagerConfig, duty.URL, pagertest.RoutingKey),
		"--cluster.listen-address=", "--storage.path="+t.TempDir())
	prometheus := launch(t, "prometheus",
		fmt.Sprintf(prometheusConfig, rules, alertmanager, strings.TrimPrefix(shop.URL, "http://"), strings.TrimPrefix(replica, "http://")),
		"--storage.tsdb.path="+t.TempDir())

	// The reply and the callbacks are lost, and the gateway's log hides what it said.
	lost := servicetest.Notice(1)
	shop.Sim.SetRedacted(true)
	shop.Sim.Script(lost.To, simulator.LoseReply().And(simulator.DropCallbacks()))
	shop.Offer(lost)
	shop.Await(lost.ID, notice.Unconfirmed)
	duty.Until("someone is paged", func() bool { return len(duty.Open()) > 0 })
	require.Regexp(t, "^"+alarm.UnconfirmedOld+": We still cannot tell .* Next: sendonce list", duty.Open()[0].Summary)
	requireDashboardQueriesRun(t, prometheus)

	shop.Sim.SetRedacted(false)
	shop.AwaitSent(lost.ID)
	duty.Until("the incident is resolved", func() bool { return len(duty.Open()) == 0 })
	require.Len(t, duty.Incidents(), 1, "two replicas make one incident, and no other rule fires")
	require.Len(t, shop.Sim.Texts(lost.To), 1)
}

// launch runs the program on loopback until the test ends, and returns its address.
func launch(t *testing.T, program, config string, args ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	addr, path := listener.Addr().String(), filepath.Join(t.TempDir(), "config.yml")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append(args, "--config.file="+path, "--web.listen-address="+addr)...)
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Log(program, err, log.String())
		}
	})
	return addr
}

func requireDashboardQueriesRun(t *testing.T, prometheus string) {
	text, err := os.ReadFile("../../../deploy/grafana.json")
	require.NoError(t, err)
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal(text, &dashboard))
	require.NotEmpty(t, dashboard.Panels)

	variables := strings.NewReplacer("$job", "sendonce", "$__rate_interval", "5m")
	for _, panel := range dashboard.Panels {
		series := 0
		for _, target := range panel.Targets {
			response, err := http.PostForm("http://"+prometheus+"/api/v1/query", url.Values{"query": {variables.Replace(target.Expr)}})
			require.NoError(t, err)
			var answer struct {
				Error string
				Data  struct{ Result []json.RawMessage }
			}
			require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
			require.NoError(t, response.Body.Close())
			require.Empty(t, answer.Error, target.Expr)
			series += len(answer.Data.Result)
		}
		require.NotZero(t, series, "the panel %q is empty", panel.Title)
	}
}
