package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/report"
)

func scrape(ctx context.Context, m *Metrics, authorization string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequestWithContext(ctx, http.MethodGet, "/metrics", nil), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:1"
	request.Header.Set("Authorization", authorization)
	m.ServeHTTP(response, request)
	return response
}

func threeDue(context.Context) (report.Status, error) { return report.Status{Due: 3}, nil }

func hang[T report.Status | outbox.Summary](ctx context.Context) (T, error) { //nolint:unparam // It stands in for a read, so it has the same results.
	<-ctx.Done()
	return *new(T), ctx.Err()
}

func TestWithNoTokenOnlyAPrivatePeerThatCameDirectlyIsAnswered(t *testing.T) {
	t.Parallel()
	status := func(token, peer string, change func(*http.Request)) int {
		request, response := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
		request.RemoteAddr = peer
		request.Header.Set("Authorization", "Bearer "+token)
		change(request)
		New(Config{Token: token, Ledger: threeDue, Log: zap.NewNop()}).ServeHTTP(response, request)
		return response.Code
	}
	direct := func(*http.Request) {}
	for _, peer := range []string{"127.0.0.1:1", "[::1]:1", "10.1.2.3:1", "[::ffff:192.168.0.9]:1", "100.64.0.7:1", "[fd00::1]:1"} {
		require.Equal(t, http.StatusOK, status("", peer, direct), peer)
	}
	for _, peer := range []string{"203.0.113.9:1", "[2001:db8::1]:1"} {
		require.Equal(t, http.StatusUnauthorized, status("", peer, direct), peer)
		require.Equal(t, http.StatusOK, status("secret", peer, direct), peer)
	}
	for _, header := range []string{"X-Forwarded-For", "X-Forwarded-Proto", "Forwarded", "X-Real-IP", "Via", "CF-Connecting-IP", "True-Client-IP"} {
		proxied := func(r *http.Request) { r.Header.Set(header, "10.0.0.1") }
		require.Equal(t, http.StatusUnauthorized, status("", "127.0.0.1:1", proxied), header)
		require.Equal(t, http.StatusOK, status("secret", "127.0.0.1:1", proxied), header)
	}
	require.Equal(t, http.StatusUnauthorized, status("", "127.0.0.1:1", func(r *http.Request) { r.ProtoMinor = 0 }))
}

func TestToken(t *testing.T) {
	t.Parallel()
	m := New(Config{Token: "secret", Ledger: threeDue, Log: zap.NewNop()})
	for header, want := range map[string]int{
		"Bearer secret": 200, "bearer  secret": 200,
		"": 401, "Bearer": 401, "secret": 401, "Bearer secre": 401, "Bearer secrets": 401, "Basic secret": 401,
	} {
		require.Equal(t, want, scrape(t.Context(), m, header).Code, header)
	}
}

func TestHungLedgerFailsTheScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		response := scrape(t.Context(), New(Config{Ledger: hang[report.Status], Log: zap.NewNop()}), "")
		require.Equal(t, http.StatusServiceUnavailable, response.Code)
		require.NotContains(t, response.Body.String(), "sendonce_")
		require.Equal(t, readTimeout, time.Since(began))
	})
}

func TestHungOutboxHidesOnlyItsOwnCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := scrape(t.Context(), New(Config{Ledger: threeDue, Outbox: hang[outbox.Summary], Log: zap.NewNop()}), "").Body.String()
		require.Contains(t, body, "\nsendonce_due_notices 3\n")
		require.Contains(t, body, "\nsendonce_outbox_up 0\n")
		require.NotContains(t, body, "sendonce_outbox_waiting_rows")
		require.NotContains(t, body, "sendonce_outbox_stuck_rows")
	})
}

func TestConcurrentScrapesShareOneReadThoughTheFirstHangsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads atomic.Int64
		answer := make(chan struct{})
		m := New(Config{Log: zap.NewNop(), Ledger: func(ctx context.Context) (report.Status, error) {
			reads.Add(1)
			<-answer
			return report.Status{Due: 3}, ctx.Err()
		}})
		var scrapers sync.WaitGroup
		first, hangUp := context.WithCancel(t.Context())
		scrapers.Go(func() { scrape(first, m, "") })
		synctest.Wait()
		for range 10 {
			scrapers.Go(func() { assert.Contains(t, scrape(t.Context(), m, "").Body.String(), "\nsendonce_due_notices 3\n") })
		}
		synctest.Wait()
		hangUp()
		close(answer)
		scrapers.Wait()
		require.EqualValues(t, 1, reads.Load())

		scrape(t.Context(), m, "")
		require.EqualValues(t, 2, reads.Load(), "a later scrape reads afresh")
	})
}
