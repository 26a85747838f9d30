//go:build integration

package pager

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

// pagerDutyAccount takes events, and shows through the REST API what became of them.
type pagerDutyAccount struct {
	prefix         string
	events         pagerDuty
	apiURL, apiKey string
	pause          time.Duration
}

type listedIncident struct {
	Status string `json:"status"`
}

type incidentList struct {
	Incidents []listedIncident `json:"incidents"`
}

// openAccount reads none of the service's own variables, so that a shell which holds those pages nobody.
func openAccount(t *testing.T) pagerDutyAccount {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv("ACCOUNT_TEST_PAGERDUTY_" + name)) }
	account := pagerDutyAccount{
		events: pagerDuty{routingKey: variable("ROUTING_KEY"), source: "account test"},
		prefix: "sendonce/test-" + rand.Text() + "/",
		apiKey: variable("API_KEY"),
	}
	if account.events.routingKey != "" || account.apiKey != "" {
		require.True(t, account.events.routingKey != "" && account.apiKey != "", "set both ACCOUNT_TEST_PAGERDUTY_ROUTING_KEY and ACCOUNT_TEST_PAGERDUTY_API_KEY")
		t.Log("LIVE")
		account.events.url = cmp.Or(variable("EVENTS_URL"), "https://events.pagerduty.com/v2/enqueue")
		account.apiURL, account.pause = cmp.Or(variable("API_URL"), "https://api.pagerduty.com"), 2*time.Second
		return account
	}
	t.Log("SIMULATED, because ACCOUNT_TEST_PAGERDUTY_ROUTING_KEY is not set")
	standIn := pagertest.Start(t)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var list incidentList
		for _, incident := range standIn.Incidents() {
			if incident.Key == r.FormValue("incident_key") {
				list.Incidents = append(list.Incidents, listedIncident{map[bool]string{false: "triggered", true: "resolved"}[incident.Resolved]})
			}
		}
		_ = json.NewEncoder(w).Encode(list) // The test sees a cut answer.
	}))
	t.Cleanup(api.Close)
	account.events.url, account.events.routingKey, account.apiURL = standIn.URL, pagertest.RoutingKey, api.URL
	return account
}

// incidents counts those of an alarm.
func (a pagerDutyAccount) incidents(t *testing.T, name string) (open, resolved int) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, a.apiURL+"/incidents?incident_key="+url.QueryEscape(a.prefix+name), nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Token token="+a.apiKey)
	request.Header.Set("Accept", "application/vnd.pagerduty+json;version=2")
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	var list incidentList
	require.NoError(t, json.NewDecoder(response.Body).Decode(&list))
	all := len(list.Incidents)
	open = len(slices.DeleteFunc(list.Incidents, func(i listedIncident) bool { return i.Status == "resolved" }))
	return open, all - open
}

// await polls, because PagerDuty acts on an event after it has answered.
func (a pagerDutyAccount) await(t *testing.T, name string, wantOpen, wantResolved int) {
	for started := time.Now(); ; time.Sleep(a.pause) {
		open, resolved := a.incidents(t, name)
		if open == wantOpen && resolved == wantResolved {
			return
		}
		require.Less(t, time.Since(started), 2*time.Minute, "%d incidents are open and %d resolved, not %d and %d", open, resolved, wantOpen, wantResolved)
	}
}

func TestAccountOnPagerDutyOpensOneIncidentAndResolvesIt(t *testing.T) {
	account := openAccount(t)
	test := alarm.Alarm{Name: "AccountTest", Severity: "critical", Summary: "This is a test of sendonce's pager.", Next: "nothing; it resolves itself"}
	trigger, resolve := account.events.trigger(account.prefix+test.Name, test), account.events.resolve(account.prefix+test.Name)

	require.NoError(t, account.events.post(t.Context(), resolve), "each start resolves alarms that never fired")
	// A failure must not leave a person paged.
	defer func() { require.NoError(t, account.events.post(t.Context(), resolve)) }()
	require.NoError(t, account.events.post(t.Context(), trigger))
	account.await(t, test.Name, 1, 0)
	require.NoError(t, account.events.post(t.Context(), trigger), "each replica triggers the same alarm")
	require.NoError(t, account.events.post(t.Context(), resolve))
	account.await(t, test.Name, 0, 1)
}
