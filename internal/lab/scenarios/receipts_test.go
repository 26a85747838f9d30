package scenarios_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

func (s *shop) callBack(messageID, status string, code int) {
	s.t.Helper()
	answer, err := s.Sim.Callback(messageID, status, code)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusNoContent, answer)
}

func TestCallbacksInAnyOrderEndDelivered(t *testing.T) {
	t.Parallel()
	backwards := simulator.CallbackOrder("delivered", "sent", "queued")
	for name, fault := range map[string]simulator.Fault{
		"backwards":          backwards,
		"at once":            backwards.And(simulator.Fault{CallbacksAtOnce: true}),
		"ahead of the reply": backwards.And(simulator.CallbacksFirst()),
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{})
			s.failReads(http.StatusInternalServerError)
			s.Sim.Script(first.To, fault)
			s.Offer(first)

			messageID := s.Await(first.ID, notice.Delivered).MessageID
			require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return s.Sim.CallbacksSent(messageID) == 3 }))
			s.requireTexts(first.To, 1)
			require.Equal(t, notice.Delivered, s.Get(first.ID).State)
		})
	}
}

func TestDeliveredOutranksUndelivered(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.Undelivered(30003))
	s.Offer(first)
	record := s.Await(first.ID, notice.Undelivered)
	require.Contains(t, record.Detail, "30003")

	s.callBack(record.MessageID, "delivered", 0)
	s.callBack(record.MessageID, "undelivered", 30003)
	record = s.Get(first.ID)
	require.Equal(t, notice.Delivered, record.State)
	require.Empty(t, record.Detail)
	require.Contains(t, states(record), notice.Undelivered)
	s.requireTexts(first.To, 1)
}

func TestAnOptOutReportedByCallbackIsNamedAndIsNoFault(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.Undelivered(simulator.CodeOptedOut))
	s.Offer(first)

	require.Equal(t, notice.OptedOut, s.Await(first.ID, notice.Undelivered).Reason)
	require.Zero(t, s.Status().Recent[notice.Undelivered], "it would count toward a page")
}

func TestPollingSettlesACallbackThatMetARestart(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.StaySent())
	s.Offer(first)
	messageID := s.Await(first.ID, notice.Accepted).MessageID

	s.Stop()
	require.NoError(t, s.Sim.SetStatus(messageID, "delivered", 0))
	_, err := s.Sim.Callback(messageID, "delivered", 0)
	require.Error(t, err)
	s.Start()

	history := s.Await(first.ID, notice.Delivered).History
	require.Contains(t, history[len(history)-1].Note, "status poll")
	s.requireTexts(first.To, 1)
}

func TestACallbackSignedForThePublicURLArrivesOverPlainHTTP(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "https://localhost:8443"}})
	s.Sim.SetCallbackProxy(s.URL)
	s.failReads(http.StatusInternalServerError)
	s.Sim.Script(first.To, simulator.Undelivered(30003))
	s.Offer(first)
	messageID := s.Await(first.ID, notice.Undelivered).MessageID

	// Catch one signed callback, then pass it on with its body altered, and as it was.
	caught := catchCallback(t, s, messageID)
	for _, try := range []struct {
		status string
		answer int
		state  notice.State
	}{{"read", http.StatusForbidden, notice.Undelivered}, {"delivered", http.StatusNoContent, notice.Delivered}} {
		caught.form.Set("MessageStatus", try.status)
		request, err := http.NewRequest(http.MethodPost, s.URL+caught.uri, strings.NewReader(caught.form.Encode()))
		require.NoError(t, err)
		request.Header = caught.header
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, try.answer, response.StatusCode)
		require.Equal(t, try.state, s.Get(first.ID).State)
	}
}

type caughtCallback struct {
	uri    string
	header http.Header
	form   url.Values
}

func catchCallback(t *testing.T, s *shop, messageID string) caughtCallback {
	t.Helper()
	caught := make(chan caughtCallback, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.ParseForm() == nil && r.PostForm.Get("MessageStatus") == "delivered" {
			caught <- caughtCallback{r.RequestURI, r.Header, r.PostForm}
		}
	}))
	defer proxy.Close()
	s.Sim.SetCallbackProxy(proxy.URL)
	_, err := s.Sim.Callback(messageID, "delivered", 0)
	require.NoError(t, err)
	return <-caught
}

func TestALateCallbackOverturnsAbsentAndCancelsTheResend(t *testing.T) {
	s := start(t, options{})
	accept := make(chan struct{})
	s.Sim.Script(first.To, simulator.Fault{AcceptGate: accept})
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)
	s.sendControl(first.ID)
	s.Await(first.ID, notice.NotSent)

	s.SetPaused(true)
	resend, _, err := s.Actions().Resend(t.Context(), ask(first.ID), operator.Correction{})
	require.NoError(t, err)
	close(accept)
	s.Await(first.ID, notice.Delivered)
	s.SetPaused(false)

	require.Equal(t, notice.Canceled, s.Get(resend.ID).Reason)
	s.requireTexts(first.To, 1)
	require.Zero(t, s.Status().NotSent[notice.Absent])
}
