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

func TestAJobsAttemptsSpanADay(t *testing.T) {
	t.Parallel()
	var span time.Duration
	for attempt := 1; attempt < 25; attempt++ {
		span += pauseAfter(attempt)
	}
	require.Equal(t, 24*time.Hour, span.Truncate(time.Hour))
	require.Equal(t, maxPause, pauseAfter(1000))
}
