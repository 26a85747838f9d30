package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/worklist"
	"github.com/sendonce/sendonce/notice"
)

func TestWorkOnAFewNoticesReadsFewRowsOfALargeLedger(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Migrated(t)
	pgtest.Exec(t, url, pgtest.InsertClosed(`SELECT 'shipped-' || n, '+1202' || 2000000 + n, 'Shipped.', 'delivered', '', NULL, NULL, now() FROM generate_series(1, 3000) n`)+
		`; INSERT INTO sendonce.follow_up (seq, due_at, task) SELECT seq, now(), 'poll' FROM sendonce.outcome; ANALYZE`)
	// A connection reports its own reads, so there is only one.
	book := ledger.New(pgtest.Pool(t, url+"&pool_max_conns=1"), lifecycle.Timing{})
	rowsRead := func() (count int) {
		_, err := book.Pool().Exec(ctx, `SELECT pg_stat_force_next_flush()`)
		require.NoError(t, err)
		require.NoError(t, book.Pool().QueryRow(ctx, `SELECT (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes) + sum(seq_tup_read) FROM pg_stat_user_tables`).Scan(&count))
		return count
	}
	list := func(state notice.State) func() error {
		return func() error {
			return failure(readback.Of(book).List(ctx, readback.Filter{Prefix: "shipped-", State: state}, 10, ""))
		}
	}
	for name, work := range map[string]func() error{
		"a notice to send": func() error { return failure(book.LoadToSend(ctx, "shipped-1")) },
		"a story":          func() error { return failure(readback.Of(book).Story(ctx, "shipped-1")) },
		"a change of a chain": func() error {
			return failure(book.ChangeChain(ctx, "shipped-1", func(*lifecycle.Chain, *lifecycle.Entry) error { return nil }))
		},
		"an order inside an id":    func() error { return failure(readback.Of(book).List(ctx, readback.Filter{Order: "1042"}, 10, "")) },
		"the queues with jobs":     func() error { return failure(rivertable.Of(book).QueuesWithJobs(ctx)) },
		"a prefix":                 list(""),
		"a prefix, if unconfirmed": list(notice.Unconfirmed),
		"a prefix, if not sent":    list(notice.NotSent),
		"a prefix, if delivered":   list(notice.Delivered),
		"a claim of the first poll": func() error {
			return failure(worklist.Of(book).ClaimFollowUps(ctx, lifecycle.Poll, worklist.Accounts{}, 1, time.Minute))
		},
		"a claim of a named poll": func() error { return failure(worklist.Of(book).ClaimPolls(ctx, []string{"SMshipped-9"}, time.Minute)) },
	} {
		before := rowsRead()
		require.NoError(t, work(), name)
		assert.Less(t, rowsRead()-before, 300, name)
	}
}

func failure[Result any](_ Result, err error) error { return err }
