package simulator_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func (r rig) list(pairs ...string) document {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return r.read(r.get(twilioPath + ".json?" + query.Encode()))
}

func TestTwilioIgnoresKeys(t *testing.T) {
	r := start(t, simulator.Options{})
	first, second := r.read(r.post(t.Context(), simulator.Twilio)), r.read(r.post(t.Context(), simulator.Twilio))
	require.NotEqual(t, first.SID, second.SID)
	require.Len(t, r.Texts(phone), 2)
}

func TestTwilioChecksPosts(t *testing.T) {
	r := start(t, simulator.Options{})
	for code, pair := range map[int][]string{
		21211: {"To", "555"}, 21603: {"From", ""}, 21602: {"Body", ""}, 20001: {"ValidityPeriod", "36001"},
		21617: {"Body", strings.Repeat("x", 1601)}, 21609: {"StatusCallback", "ftp://127.0.0.1/"},
	} {
		got := r.twilio(pair...)
		require.Equal(t, 400, got.status)
		require.Contains(t, string(got.body), fmt.Sprintf(`"code":%d`, code))
	}
	as := func(method, user, password string) int {
		body := ""
		if method == http.MethodPost {
			body = form()
		}
		return r.do(t.Context(), method, twilioPath+".json", body, func(q *http.Request) { q.SetBasicAuth(user, password) }).status
	}
	require.Equal(t, 401, as(http.MethodPost, simulator.AccountSID, simulator.APISecret))
	require.Equal(t, 401, as(http.MethodGet, simulator.APIKey, simulator.AuthToken))
	require.Empty(t, r.Messages())
	require.Equal(t, 201, as(http.MethodPost, simulator.APIKey, simulator.APISecret))
}

func TestTwilioPagesHoldTheirPlace(t *testing.T) {
	r := start(t, simulator.Options{MaxPageSize: 2})
	var want, got []string
	for range 5 {
		want = append([]string{r.read(r.twilio()).SID}, want...)
		r.twilio("To", otherPhone)
	}
	for page := r.list("To", phone, "PageSize", "1000"); ; page = r.read(r.get(page.NextPageURI)) {
		require.LessOrEqual(t, len(page.Messages), 2)
		for _, message := range page.Messages {
			got = append(got, message.SID)
		}
		if page.NextPageURI == "" {
			break
		}
		r.twilio()
	}
	require.Equal(t, want, got)
}

func TestTwilioFilters(t *testing.T) {
	r := start(t, simulator.Options{})
	r.Script(phone, simulator.StayQueued())
	r.twilio()
	r.Inject(simulator.Message{To: phone, From: otherPhone, CreatedAt: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)})
	require.Len(t, r.Texts(phone), 1)
	require.Len(t, r.list().Messages, 2)
	require.Len(t, r.list("From", otherPhone).Messages, 1)
	require.Len(t, r.list("DateSent", "2026-03-02T00:00:00Z").Messages, 1)
	require.Len(t, r.list("DateSent>", "2026-03-02T23:00:00Z").Messages, 1)
	require.Empty(t, r.list("DateSent>", "2026-03-03T00:00:00Z").Messages)
	require.Empty(t, r.list("DateSent<", "2026-03-01T00:00:00Z").Messages)
}

func TestListLagsButFetchDoesNot(t *testing.T) {
	r := start(t, simulator.Options{})
	r.Script(phone, simulator.ListLate(time.Hour).And(simulator.Undelivered(30003)), simulator.ListLate(time.Millisecond))
	sid := r.read(r.twilio()).SID
	r.until(func() bool { return r.Texts(phone)[0].Status == "undelivered" })
	require.Empty(t, r.list().Messages)
	require.Equal(t, 30003, r.read(r.get(twilioPath+"/"+sid+".json")).ErrorCode)
	require.NoError(t, r.SetStatus(sid, "delivered", 0))
	require.Equal(t, "delivered", r.read(r.get(twilioPath+"/"+sid+".json")).Status)
	require.Equal(t, 404, r.get(twilioPath+"/SM"+strings.Repeat("0", 32)+".json").status)

	r.twilio()
	r.until(func() bool { return len(r.list().Messages) == 1 })
	r.SetListHidden(true)
	require.Empty(t, r.list().Messages)
}

func TestSwitchesAlterOnlyWhatIsShown(t *testing.T) {
	r := start(t, simulator.Options{})
	const body = "It’s here: https://shop.example/1"
	r.twilio("Body", body)
	r.SetTrial(true)
	r.SetSmartEncoding(true)
	r.SetShortenLinks(true)
	require.Regexp(t, "^"+simulator.TrialPrefix+`It's here: https://short\.example/\w+$`, r.list().Messages[0].Body)
	r.SetRedacted(true)
	r.SetMaskedNumbers(true)
	require.Empty(t, r.list().Messages[0].Body)
	require.Equal(t, "+1202555XXXX", r.list().Messages[0].To)
	require.Equal(t, body, r.Texts(phone)[0].Body)
}

func TestReadHookRunsAroundTheSnapshot(t *testing.T) {
	r := start(t, simulator.Options{})
	inject := func() { r.Inject(simulator.Message{To: phone}) }
	r.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Before: inject, After: inject} })
	require.Len(t, r.list().Messages, 1)
	require.Equal(t, 2, r.MessageCount())

	r.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Status: 429} })
	require.Equal(t, 429, r.get(twilioPath+".json").status)
	require.Equal(t, 2, r.Reads())
}
