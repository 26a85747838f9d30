package simulator_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// receiver checks which URL each callback was signed for, and answers status.
func receiver(t *testing.T, scheme string, status int) (string, chan string) {
	seen := make(chan string, 32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note := r.PostFormValue("MessageStatus") + r.PostFormValue("ErrorCode")
		want := simulator.Sign(simulator.AuthToken, scheme+"://"+r.Host+"/status?key=a%2Fb", r.PostForm)
		if r.Header.Get("X-Twilio-Signature") != want || r.URL.RawQuery != "key=a%2Fb" {
			note = "bad signature or query"
		}
		seen <- note
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/status?key=a%2Fb#rc=2&rp=ct,5xx", seen
}

func drain(seen chan string) (notes []string) {
	for len(seen) > 0 {
		notes = append(notes, <-seen)
	}
	return notes
}

func TestCallbackSequences(t *testing.T) {
	t.Parallel()
	for want, fault := range map[string]simulator.Fault{
		"sent delivered":                simulator.Normal(),
		"sent undelivered30003":         simulator.Undelivered(30003),
		"sent":                          simulator.StaySent(),
		"sent delivered sent delivered": simulator.RepeatCallbacks(),
		"delivered sent queued":         simulator.CallbackOrder("delivered", "sent", "queued"),
		"sent sent":                     {CallbackOrder: []string{"sent", "sent"}, CallbacksAtOnce: true},
	} {
		t.Run(want, func(t *testing.T) {
			r := start(t, simulator.Options{})
			address, seen := receiver(t, "http", 204)
			r.Script(phone, fault)
			sid := r.read(r.twilio("StatusCallback", address)).SID
			r.until(func() bool { return r.CallbacksSent(sid) == len(strings.Fields(want)) })
			require.Equal(t, strings.Fields(want), drain(seen))
		})
	}
}

func TestCallbacksAheadOfTheReplyAreRetriedAsTheFragmentAsks(t *testing.T) {
	r := start(t, simulator.Options{})
	address, seen := receiver(t, "http", 503)
	r.Script(phone, simulator.CallbacksFirst().And(simulator.StaySent()))
	require.Equal(t, "queued", r.read(r.twilio("StatusCallback", address)).Status)
	require.Equal(t, []string{"sent", "sent", "sent"}, drain(seen))
}

func TestCallbackByHandThroughAProxy(t *testing.T) {
	r := start(t, simulator.Options{})
	address, seen := receiver(t, "https", 202)
	r.SetCallbackProxy(address)
	r.Script(phone, simulator.CallbacksFirst().And(simulator.DropCallbacks()), simulator.CallbacksFirst())
	public := strings.Replace(address, "http:", "https:", 1)
	sid := r.read(r.twilio("StatusCallback", public)).SID
	r.SetCallbacksOff(true)
	r.twilio("StatusCallback", public)

	status, err := r.Callback(sid, "failed", 30008)
	require.NoError(t, err)
	require.Equal(t, 202, status)
	require.Equal(t, []string{"failed30008"}, drain(seen))
}
