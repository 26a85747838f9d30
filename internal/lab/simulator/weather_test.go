package simulator_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// bodies lists Twilio's log through all its pages.
func (r rig) bodies(query string) []string {
	r.t.Helper()
	var bodies []string
	for next := twilioPath + ".json?" + query; next != ""; {
		page := r.read(r.get(next))
		for _, message := range page.Messages {
			bodies = append(bodies, message.Body)
		}
		next = page.NextPageURI
	}
	return bodies
}

func (r rig) untilStatus(to, status string) simulator.Message {
	r.t.Helper()
	r.until(func() bool { return r.Texts(to)[0].Status == status })
	return r.Texts(to)[0]
}

func TestARewrittenNumberIsListedOnlyInItsOtherForm(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetRewriteNumbers(true)
	for posted, logged := range map[string]string{
		"+541155550142": "+5491155550142", "+5215555550142": "+525555550142", "+551155550142": "+5511955550142",
	} {
		require.Equal(t, logged, r.read(r.twilio("To", posted)).To)
		require.Empty(t, r.bodies("To="+url.QueryEscape(posted)))
		require.Len(t, r.bodies("To="+url.QueryEscape(logged)), 1)
		require.Len(t, r.Texts(posted), 1)
		require.Len(t, r.Texts(logged), 1)
	}
	require.Equal(t, phone, r.read(r.twilio()).To)
}

func TestAPurgedMessageLeavesTheLogButNotThePhone(t *testing.T) {
	r := start(t, simulator.Options{})
	r.Inject(simulator.Message{To: phone, Body: "old", CreatedAt: time.Now().Add(-2 * time.Hour)})
	r.Script(otherPhone, simulator.StayQueued())
	queued, sent := r.read(r.twilio("To", otherPhone, "Body", "queued")).SID, r.read(r.twilio()).SID
	r.untilStatus(phone, "delivered")

	r.SetRetention(time.Hour)
	r.SetRetention(0)
	require.Equal(t, []string{"Shipped", "queued"}, r.bodies(""))

	remove := func(id string) int {
		return r.do(t.Context(), http.MethodDelete, twilioPath+"/"+id+".json", "", nil).status
	}
	require.Equal(t, []int{409, 204, 404}, []int{remove(queued), remove(sent), remove(sent)})
	require.Equal(t, http.StatusNotFound, r.get(twilioPath+"/"+sent+".json").status)
	r.Purge(0)
	require.Equal(t, []string{"queued"}, r.bodies(""))
	require.Len(t, r.Received(phone), 1)
}

func TestQueuedRowsAndHistoryTakeTheirPlaces(t *testing.T) {
	r := start(t, simulator.Options{MaxPageSize: 1})
	r.Inject(simulator.Message{To: phone, Body: "a"})
	r.Inject(simulator.Message{To: phone, Body: "q", Status: "queued"})
	r.Inject(simulator.Message{To: phone, Body: "b"})
	r.InjectHistory(2, time.Minute, simulator.Message{To: phone, Body: "h", CreatedAt: time.Now().Add(-time.Hour)})
	for place, want := range map[simulator.QueuedPlace][]string{
		simulator.QueuedInPlace: {"b", "q", "a", "h", "h"},
		simulator.QueuedFirst:   {"q", "b", "a", "h", "h"},
		simulator.QueuedLast:    {"b", "a", "h", "h", "q"},
	} {
		r.SetQueuedPlace(place)
		require.Equal(t, want, r.bodies(""), place)
		require.Equal(t, want, r.bodies("To="+url.QueryEscape(phone)), place)
	}
}

func TestDisorderHidesAnOlderMessage(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetListDisorder(2, time.Hour)
	for _, body := range []string{"1", "2", "3"} {
		r.twilio("Body", body)
	}
	require.Equal(t, []string{"3", "1"}, r.bodies(""))
}

func TestLimitsRefuseOrDropTheExcess(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetRateLimit(1)
	require.Equal(t, http.StatusCreated, r.twilio().status)
	require.Eventually(t, func() bool { return r.twilio().status == http.StatusTooManyRequests }, time.Minute, time.Millisecond)

	r.SetRateLimit(0)
	r.SetQueueOverflow(1)
	for r.FaultCounts()["queue_overflow"] == 0 {
		require.Equal(t, http.StatusCreated, r.twilio("To", otherPhone).status)
	}
	last := len(r.Texts(otherPhone)) - 1
	r.until(func() bool { return r.Texts(otherPhone)[last].ErrorCode == simulator.CodeQueueOverflow })
}

func TestAMessageFailsWhenItsValidityEndsInTheQueue(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetQueueTime(time.Hour)
	r.twilio("ValidityPeriod", "1")
	require.Equal(t, simulator.CodeValidityExpired, r.untilStatus(phone, "failed").ErrorCode)
	require.Empty(t, r.Received(phone))

	r.SetQueueTime(0)
	r.Script(phone, simulator.ExpireInQueue())
	id := r.read(r.bird("k", "Shipped")).ID
	r.until(func() bool { return r.Texts(phone)[1].Status == "expired" })
	require.Contains(t, string(r.get(birdPath+"/"+id).body), `"sent_at":null`)
}

func TestARefusalHoldsForItsPrefix(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetRefusal("+44", simulator.Refuse(21606))
	require.Contains(t, string(r.twilio("To", "+447700900142").body), `"code":21606`)
	require.Equal(t, http.StatusCreated, r.twilio().status)
	r.SetRefusal("+", simulator.RefuseBird(422, "SMSNoEligibleSender"))
	require.Contains(t, string(r.bird("k", "Shipped").body), `"name":"SMSNoEligibleSender"`)
	r.SetRefusal("+", simulator.Normal())
	require.Equal(t, http.StatusCreated, r.twilio().status)
}

func TestFlappingAndAFailedPageSpoilReads(t *testing.T) {
	r := start(t, simulator.Options{})
	list := func() int { return r.get(twilioPath + ".json").status }
	r.SetFlapping(time.Hour, 2*time.Hour, simulator.Unavailable(false))
	require.Equal(t, []int{503, 503}, []int{r.twilio().status, list()})
	r.SetFlapping(time.Nanosecond, time.Hour, simulator.Unavailable(false))
	require.Equal(t, http.StatusCreated, r.twilio().status)
	r.FailListOnce(2)
	require.Equal(t, []int{200, 502, 200}, []int{list(), list(), list()})
}

func TestTwoKeysShareAWorkspace(t *testing.T) {
	r := start(t, simulator.Options{})
	second := func(request *http.Request) { request.Header.Set("Authorization", "Bearer "+simulator.BirdSecondKey) }
	require.Equal(t, r.WorkspaceID(), r.read(r.get("/v1/workspace")).ID)
	r.bird("k", "Shipped")
	r.RevokeBirdKey(simulator.BirdKey)
	require.Equal(t, http.StatusUnauthorized, r.get(birdPath).status)
	require.Len(t, r.read(r.do(t.Context(), http.MethodGet, birdPath, "", second)).Data, 1)
	require.Equal(t, r.WorkspaceID(), r.read(r.do(t.Context(), http.MethodGet, "/v1/workspace", "", second)).ID)
	r.SetWorkspaceForbidden(true)
	require.Equal(t, http.StatusForbidden, r.do(t.Context(), http.MethodGet, "/v1/workspace", "", second).status)
}
