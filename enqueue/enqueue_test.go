package enqueue_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func migrated(t *testing.T) *pgxpool.Pool {
	t.Helper()
	t.Parallel()
	return pgtest.Pool(t, pgtest.Migrated(t))
}

func shipped(order int) notice.Notice {
	return notice.Notice{ID: fmt.Sprint("shipped-", order), To: "+12025550142", Text: fmt.Sprintf("Your order %d has shipped.", order)}
}

func begin(t *testing.T, pool *pgxpool.Pool) pgx.Tx {
	t.Helper()
	tx, err := pool.Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = tx.Rollback(t.Context()) })
	return tx
}

func offer(t *testing.T, tx enqueue.Querier, n notice.Notice) enqueue.Result {
	t.Helper()
	result, err := enqueue.Tx(t.Context(), tx, n)
	require.NoError(t, err)
	return result
}

// requireStored checks that there are that many notices, each with its job, and no other job.
func requireStored(t *testing.T, pool *pgxpool.Pool, want int) {
	t.Helper()
	var rows, paired int
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT count(*), count(*) FILTER (WHERE j.args ->> 'notice_id' = n.id)
		FROM sendonce.entry n FULL JOIN sendonce.river_job j ON j.id = n.job_id`).Scan(&rows, &paired))
	require.Equal(t, [2]int{want, want}, [2]int{rows, paired})
}

func TestARollbackLeavesNoNoticeAndFreesTheID(t *testing.T) {
	pool := migrated(t)
	tx := begin(t, pool)
	require.Equal(t, enqueue.Created, offer(t, tx, shipped(1)).Status)
	require.NoError(t, tx.Rollback(t.Context()))
	requireStored(t, pool, 0)
	require.Equal(t, enqueue.Created, offer(t, pool, shipped(1)).Status)
	requireStored(t, pool, 1)
}

func TestAnIDOfferedAgainIsARepeatOrAConflict(t *testing.T) {
	pool := migrated(t)
	offer(t, pool, shipped(1))
	retyped, otherText, otherPhone := shipped(1), shipped(1), shipped(1)
	retyped.To, retyped.Country, retyped.TimeZone = "(202) 555-0142", "US", "Asia/Kolkata"
	otherText.Text, otherPhone.To = "Another text", "+12025550143"
	require.Equal(t, enqueue.Result{ID: "shipped-1", Status: enqueue.Repeated}, offer(t, pool, retyped))
	for _, other := range []notice.Notice{otherText, otherPhone} {
		result := offer(t, pool, other)
		require.Equal(t, enqueue.Conflict, result.Status)
		require.Contains(t, result.Problem, "id: ")
	}
	requireStored(t, pool, 1)

	_, err := pool.Exec(t.Context(), `DELETE FROM sendonce.river_job`)
	require.NoError(t, err)
	require.Equal(t, enqueue.Repeated, offer(t, pool, shipped(1)).Status, "the memory is the ledger's, and not River's")
}

func TestABatchAnswersInOrderAndItsFirstOfferOfAnIDWins(t *testing.T) {
	pool := migrated(t)
	var notices []notice.Notice
	var want []enqueue.Status
	for order := range 700 {
		invalid, conflicting := shipped(order), shipped(order)
		invalid.To, conflicting.Text = "unknown", "Another text"
		notices = append(notices, invalid, shipped(order), conflicting, shipped(order))
		want = append(want, enqueue.Invalid, enqueue.Created, enqueue.Conflict, enqueue.Repeated)
	}
	results, err := enqueue.ManyTx(t.Context(), pool, notices)
	require.NoError(t, err)
	require.Len(t, results, len(notices))
	for i, result := range results {
		require.Equal(t, enqueue.Result{ID: notices[i].ID, Status: want[i], Problem: result.Problem}, result)
	}
	requireStored(t, pool, 700)
}

func TestInvalidInputLeavesTheTransactionUsable(t *testing.T) {
	pool := migrated(t)
	tx := begin(t, pool)
	for field, spoil := range map[string]func(*notice.Notice){
		"id":          func(n *notice.Notice) { n.ID = "a\x00" },
		"to":          func(n *notice.Notice) { n.To = "202 555 0142" },
		"text":        func(n *notice.Notice) { n.Text = "a\x00\xff" },
		"time_zone":   func(n *notice.Notice) { n.TimeZone = "Mars/Olympus" },
		"occurred_at": func(n *notice.Notice) { n.OccurredAt = "2026-02-30T00:00:00Z" },
		"send_after":  func(n *notice.Notice) { n.SendAfter = "2026-03-01T00:00:00+23:00" },
		// Postgres cannot tell these two apart.
		"expires_at": func(n *notice.Notice) {
			n.SendAfter, n.ExpiresAt = "2026-03-01T00:00:00Z", "2026-03-01T00:00:00.000000001Z"
		},
	} {
		n := shipped(1)
		spoil(&n)
		result := offer(t, tx, n)
		require.Equal(t, enqueue.Invalid, result.Status, field)
		require.Contains(t, result.Problem, field+": ")
	}
	require.Equal(t, enqueue.Created, offer(t, tx, shipped(1)).Status)
	require.NoError(t, tx.Commit(t.Context()))
	requireStored(t, pool, 1)
}

// race offers each batch in a transaction of its own, all at one moment, and counts the statuses.
func race(t *testing.T, pool *pgxpool.Pool, batches ...[]notice.Notice) map[enqueue.Status]int {
	t.Helper()
	results, start := make([][]enqueue.Result, len(batches)), make(chan struct{})
	var racers errgroup.Group
	for i, batch := range batches {
		tx := begin(t, pool)
		racers.Go(func() (err error) {
			<-start
			if results[i], err = enqueue.ManyTx(t.Context(), tx, batch); err != nil {
				return err
			}
			return tx.Commit(t.Context())
		})
	}
	close(start)
	require.NoError(t, racers.Wait())
	counts := map[enqueue.Status]int{}
	for _, result := range slices.Concat(results...) {
		counts[result.Status]++
	}
	return counts
}

func TestOneIDFromManyTransactionsAtOnceIsOneNotice(t *testing.T) {
	pool := migrated(t)
	for order := range 10 {
		counts := race(t, pool, slices.Repeat([][]notice.Notice{{shipped(order)}}, 12)...)
		require.Equal(t, map[enqueue.Status]int{enqueue.Created: 1, enqueue.Repeated: 11}, counts)
	}
	requireStored(t, pool, 10)
}

func TestOverlappingBatchesInOppositeOrderDoNotDeadlock(t *testing.T) {
	pool := migrated(t)
	const size, rounds = 3000, 1
	for round := range rounds {
		var forward []notice.Notice
		for order := range size {
			forward = append(forward, shipped(round*size+order))
		}
		backward := slices.Clone(forward)
		slices.Reverse(backward)
		require.Equal(t, map[enqueue.Status]int{enqueue.Created: size, enqueue.Repeated: size}, race(t, pool, forward, backward))
	}
	requireStored(t, pool, rounds*size)
}
