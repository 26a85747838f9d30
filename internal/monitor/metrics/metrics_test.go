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
	"github.com/sendonce/sendonce/internal/ledger"
)

func scrape(ctx context.Context, m *Metrics, authorization string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequestWithContext(ctx, http.MethodGet, "/metrics", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	m.ServeHTTP(response, request)
	return response
}

func threeDue(context.Context) (ledger.Status, error) { return ledger.Status{Due: 3}, nil }

func hang[T ledger.Status | outbox.Summary](ctx context.Context) (T, error) { //nolint:unparam // It stands in for a read, so it has the same results.
	<-ctx.Done()
	return *new(T), ctx.Err()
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
		response := scrape(t.Context(), New(Config{Ledger: hang[ledger.Status], Log: zap.NewNop()}), "")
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
		m := New(Config{Log: zap.NewNop(), Ledger: func(ctx context.Context) (ledger.Status, error) {
			reads.Add(1)
			<-answer
			return ledger.Status{Due: 3}, ctx.Err()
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
