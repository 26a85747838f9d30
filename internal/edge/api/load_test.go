package api_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func (c *client) begin() pgx.Tx {
	tx, err := c.Pool.Begin(c.t.Context())
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = tx.Rollback(c.t.Context()) })
	return tx
}

func TestAnIDThatAnOpenTransactionHoldsIsHeldUpAlone(t *testing.T) {
	c := start(t, intakeOnly)
	held, locked := servicetest.Notice(1), servicetest.Notice(2)
	c.Offer(locked)
	open := c.begin()
	_, err := enqueue.Tx(t.Context(), open, held)
	require.NoError(t, err)
	_, err = open.Exec(t.Context(), `UPDATE lab.entry SET detail = 'edited' WHERE id = $1`, locked.ID)
	require.NoError(t, err)

	// More requests than the pool has connections. Each ends while the transaction is still open.
	var requests sync.WaitGroup
	for range 20 {
		requests.Go(func() {
			got := c.post("/v1/notices", marshal(t, held))
			assert.Contains(t, got.problem(503, "id"), "still open")
			assert.Equal(t, "1", got.header.Get("Retry-After"))
		})
	}
	got := c.post("/v1/notices/batch", `{"notices": `+marshal(t, servicetest.Notices(0, 4))+`}`)
	requests.Wait()
	var statuses []int
	for _, result := range decode[struct{ Results []batchResult }](got, 200).Results {
		statuses = append(statuses, result.Status)
	}
	require.Equal(t, []int{201, 503, 200, 201}, statuses)
	require.Equal(t, "1", got.header.Get("Retry-After"))

	require.NoError(t, open.Commit(t.Context()))
	c.post("/v1/notices", marshal(t, held)).record(200)
	require.Equal(t, 4, c.stored())
}

func TestAnOfferWakesRiverAfterItsCommit(t *testing.T) {
	c := start(t, intakeOnly)
	listener, err := pgtest.Pool(t, c.DatabaseURL).Acquire(t.Context())
	require.NoError(t, err)
	defer listener.Release()
	_, err = listener.Exec(t.Context(), `LISTEN "sendonce.river_insert"`)
	require.NoError(t, err)
	c.post("/v1/notices", marshal(t, servicetest.Notice(1))).record(201)
	heard, err := listener.Conn().WaitForNotification(t.Context())
	require.NoError(t, err)
	require.JSONEq(t, `{"queue": "send"}`, heard.Payload)
}

func longNotices(first, count int) []notice.Notice {
	notices := servicetest.Notices(first, count)
	for i := range notices {
		notices[i].Text = strings.Repeat(`"\]}`, notice.MaxTextLength/4)
	}
	return notices
}

func TestBatchesBeyondTheBoundWaitAndAllGetThrough(t *testing.T) {
	c := start(t, intakeOnly)
	const clients, size = 12, 50
	var posts sync.WaitGroup
	for i := range clients {
		posts.Go(func() { assert.Len(t, c.postBatch(marshal(t, longNotices(i*size, size))), size) })
	}
	posts.Wait()
	require.Equal(t, clients*size, c.stored())
	require.Equal(t, longNotices(0, 1)[0].Text, c.Get("shipped-0").Text)
}

func TestStalledClientsStarveNoOtherBatch(t *testing.T) {
	c := start(t, intakeOnly)
	// A body of unknown length takes the largest place, so two fill the gate and the third waits.
	const stalled = 3
	answers := make(chan answer, stalled)
	var clients sync.WaitGroup
	defer clients.Wait()
	for range stalled {
		body, sending := io.Pipe()
		defer sending.Close()
		clients.Go(func() { answers <- c.call(http.MethodPost, "/v1/notices/batch", body) })
		_, err := io.WriteString(sending, `{"notices": [`+strings.Repeat(" ", 2*notice.MaxJSONBytes))
		require.NoError(t, err)
	}
	cutOff := <-answers
	require.Contains(t, cutOff.problem(503, ""), "too slowly")
	require.NotEmpty(t, cutOff.header.Get("Retry-After"))

	require.Equal(t, 201, c.postBatch(marshal(t, longNotices(0, 50)))[49].Status)
	require.Equal(t, 50, c.stored())
}

func TestAnOversizedNoticeIsRefusedAloneAndAnOversizedBodyWhole(t *testing.T) {
	c := start(t, intakeOnly)
	notices := servicetest.Notices(0, 2)
	notices[0].Text = strings.Repeat(`"},`, 100_000)
	require.Equal(t, []batchResult{{"", 422, "a notice may take at most 32 KiB"}, {"shipped-1", 201, ""}}, c.postBatch(marshal(t, notices)))

	ofUnknownLength := io.MultiReader(strings.NewReader(`{"notices": [` + marshal(t, servicetest.Notice(2)) + strings.Repeat(" ", 32<<20) + `]}`))
	c.call(http.MethodPost, "/v1/notices/batch", ofUnknownLength).problem(413, "")
	require.Equal(t, 1, c.stored())
}
