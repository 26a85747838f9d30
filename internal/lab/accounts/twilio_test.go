//go:build integration

package accounts

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// The numbers are those of https://www.twilio.com/docs/iam/test-credentials.
func TestAccountOnTwilioRefusesWithTheCodesThatWeClassify(t *testing.T) {
	config := twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken}
	if live(t, "TWILIO_TEST_SID", "TWILIO_TEST_TOKEN") {
		config = twilio.Config{AccountSID: variable("TWILIO_TEST_SID"), AuthToken: variable("TWILIO_TEST_TOKEN")}
	} else {
		_, config.BaseURL = simulate(t)
	}
	const good = "+15005550006"
	for _, c := range []struct {
		from, to, code string
		class          gateway.Class
	}{
		{good, simulatedPhone, "", ""},
		{good, "+15005550001", "twilio:21211", gateway.Rejected},
		{good, "+15005550002", "twilio:21612", gateway.Rejected},
		{good, "+15005550003", "twilio:21408", gateway.Rejected},
		{good, "+15005550004", "twilio:21610", gateway.Rejected},
		{good, "+15005550009", "twilio:21614", gateway.Rejected},
		{"+15005550001", simulatedPhone, "twilio:21212", gateway.Held},
		{"+15005550007", simulatedPhone, "twilio:21606", gateway.Held},
		{"+15005550008", simulatedPhone, "twilio:21611", gateway.Held},
	} {
		config.From = c.from
		client, err := twilio.New(config)
		require.NoError(t, err)
		receipt, err := client.SendOnce(account{t: t}.request(), newMessage(c.to, "."), nil)
		if c.code == "" {
			require.NoError(t, err)
			require.NotEmpty(t, receipt.MessageID)
			continue
		}
		require.Error(t, err, c.code)
		failure := gateway.Classify(err)
		require.Equal(t, c.code, failure.Code)
		require.Equal(t, c.class, failure.Class, c.code)
		require.Equal(t, c.code == "twilio:21610", failure.OptedOut, c.code)
	}
}

// row is a message as Twilio's API shows it. The adapter hides the date sent and the order of a list.
type row struct {
	SID, Status, From, To string
	DateSent              string `json:"date_sent"`
}

func (r row) isQueued() bool {
	return r.DateSent == "" && (r.Status == "queued" || r.Status == "accepted")
}

func get[Answer any](a account, config twilio.Config, path string) (answer Answer) {
	a.t.Helper()
	base := strings.TrimSuffix(cmp.Or(config.BaseURL, "https://api.twilio.com"), "/")
	request, err := http.NewRequestWithContext(a.request(), http.MethodGet, base+"/2010-04-01/Accounts/"+config.AccountSID+"/Messages"+path, nil)
	require.NoError(a.t, err)
	request.SetBasicAuth(config.AccountSID, config.AuthToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(a.t, err)
	defer response.Body.Close()
	require.Equal(a.t, http.StatusOK, response.StatusCode)
	require.NoError(a.t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

func firstPage(a account, config twilio.Config, filter string) []row {
	a.t.Helper()
	return get[struct{ Messages []row }](a, config, ".json?PageSize=1000"+filter).Messages
}

func TestAccountOnTwilioListsTheLatestSentFirst(t *testing.T) {
	a, config := twilioAccount(t)
	var dates []time.Time
	for _, r := range firstPage(a, config, "") {
		if r.DateSent != "" {
			date, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", r.DateSent)
			require.NoError(t, err)
			dates = append(dates, date)
		}
	}
	if len(dates) < 2 {
		t.Skip("the account has too few messages to show an order")
	}
	require.True(t, slices.IsSortedFunc(dates, func(a, b time.Time) int { return b.Compare(a) }), "an audit could stop reading too soon")
}

func TestAccountOnTwilioListsAQueuedMessage(t *testing.T) {
	a, config := twilioAccount(t)
	if a.sim != nil {
		a.sim.SetQueueTime(time.Hour)
	} else if variable("FILL_QUEUE") != "true" {
		t.Skipf("this sends 80 segments; set %sFILL_QUEUE=true", prefix)
	}
	// A long code sends about one segment a second, so the last of eight texts of ten segments waits for over a minute.
	var last posted
	for range 8 {
		last = a.post(newMessage(a.to, strings.Repeat(" filler", 210)))
	}
	isLast := func(r row) bool { return r.SID == last.id }
	stillQueued := func() bool { return get[row](a, config, "/"+last.id+".json").isQueued() }
	for ; ; a.pause() {
		asked := time.Since(last.at)
		listed := slices.ContainsFunc(firstPage(a, config, "&To="+url.QueryEscape(a.to)), isLast)
		if !stillQueued() {
			t.Skip("the queue emptied too soon to tell; try a slower sender")
		}
		if listed {
			break
		}
		require.Less(t, asked, allowedLag, "a queued message is not in its recipient's list, so it could be called absent")
	}
	a.awaitListed(last)

	seen, complete := a.readLog(last.at)
	_, found := seen[last.id]
	require.True(t, found || !complete, "an audit's read missed a queued message, and called itself complete")

	first := slices.ContainsFunc(firstPage(a, config, ""), isLast)
	byDate := slices.ContainsFunc(firstPage(a, config, "&DateSent%3E="+last.at.UTC().Format("2006-01-02T00:00:00Z")), isLast)
	if stillQueued() {
		t.Logf("a queued message is on the account's first page: %t; in a list by date: %t; in an audit's read: %t", first, byDate, found)
	}
}

func TestAccountOnTwilioFindsATextThatWentByRCS(t *testing.T) {
	a, config := twilioAccount(t)
	if config.From, config.MessagingServiceSID = "", variable("RCS_SERVICE"); a.sim != nil {
		config.MessagingServiceSID = simulator.MessagingServiceSID
		a.sim.SetRCS(true)
	} else if config.MessagingServiceSID == "" {
		t.Skipf("set %sRCS_SERVICE to the SID of a messaging service that has an RCS sender", prefix)
	}
	var err error
	a.Gateway, err = twilio.New(config)
	require.NoError(t, err)

	// The service picks the channel after it has answered, and may yet fall back to SMS.
	p := a.post(newMessage(a.to, "."))
	var raw row
	for ; raw.Status != "delivered" && raw.Status != "read"; a.pause() {
		require.Less(t, time.Since(p.at), allowedLag, "the text is still %s", raw.Status)
		raw = get[row](a, config, "/"+p.id+".json")
	}
	require.True(t, strings.HasPrefix(raw.From, "rcs:"), "it went by SMS: the phone must take RCS from this sender")
	a.awaitListed(p)

	logged, err := a.Fetch(a.request(), p.id)
	require.NoError(t, err)
	require.Contains(t, a.Contract().Forms(p.To), logged.To)
	require.False(t, a.Contract().Sender.Excludes(logged.Sender), "the log names another sender: %v", logged.Sender)

	byNumber := slices.ContainsFunc(firstPage(a, config, "&To="+url.QueryEscape(a.to)), func(r row) bool { return r.SID == p.id })
	t.Logf("its To has the prefix: %t; a list by the plain number has it: %t", raw.To != logged.To, byNumber)
}
