package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const testSecret = "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5"

func TestOnlyA2xxCountsAndNoErrorQuotesTheURL(t *testing.T) {
	t.Parallel()
	var followed atomic.Bool
	mux := http.NewServeMux()
	mux.Handle("/redirect", http.RedirectHandler("/elsewhere", http.StatusFound))
	mux.HandleFunc("/elsewhere", func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	mux.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	})
	server, untrusted, closed := httptest.NewServer(mux), httptest.NewTLSServer(mux), httptest.NewServer(mux)
	defer server.Close()
	defer untrusted.Close()
	closed.Close()

	for url, want := range map[string]string{
		server.URL + "/endless":  "",
		server.URL + "/redirect": "answered 302",
		server.URL + "/missing":  "answered 404",
		server.URL + "/broken":   "the connection broke",
		server.URL + "/hang":     "timed out",
		untrusted.URL + "/":      "certificate",
		closed.URL + "/":         "connection refused",
	} {
		to, err := newReceiver(url+"?key=hush", testSecret)
		require.NoError(t, err)
		// With no timeout, only the bound on its size can end the endless reply.
		if to.client.Timeout = 0; strings.HasSuffix(url, "/hang") {
			to.client.Timeout = 50 * time.Millisecond
		}
		if err = to.post(t.Context(), "msg_1", []byte("{}")); want == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, want)
		require.NotRegexp(t, `hush|127\.0\.0\.1`, err.Error())
	}
	require.False(t, followed.Load())
}

func TestAJobsAttemptsSpanThreeDays(t *testing.T) {
	t.Parallel()
	var span time.Duration
	for attempt := 1; attempt < 25; attempt++ {
		span += pauseAfter(attempt)
	}
	require.Equal(t, 81*time.Hour, span.Truncate(time.Hour))
	require.Equal(t, maxPause, pauseAfter(1000))
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Sun, 01 Mar 2026 10:00:00 GMT": time.Hour,
		"": 0, "-5": 0, "soon": 0, "Sun, 01 Mar 2026 08:00:00 GMT": 0,
		"99999999999999999999": maxRest, "Fri, 31 Dec 9999 23:59:59 GMT": maxRest,
	} {
		require.Equal(t, want, retryAfter(header, now), header)
	}
}

func TestAnOverloadedReceiverIsGivenARest(t *testing.T) {
	t.Parallel()
	for status, rests := range map[int]bool{429: true, 502: true, 504: true, 500: false, 404: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		to, err := newReceiver(server.URL, testSecret)
		require.NoError(t, err)
		began := time.Now()
		require.Error(t, to.post(t.Context(), "msg_1", []byte("{}")))
		require.Equal(t, rests, to.restUntil.Sub(began) >= overloadRest, status)
		server.Close()
	}
}

func TestTheFirstReleasesJobKeepsItsID(t *testing.T) {
	t.Parallel()
	require.Equal(t, "msg_6c1c6bd7acd123767d0d5d21b3c5a692", outcome{NoticeID: "shipped-1", Sequence: 4}.id())
}
