package migrations_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

// released is a database with the last release's schema.
type released struct {
	t    *testing.T
	url  string
	pool *pgxpool.Pool
}

func newReleased(t *testing.T) released {
	t.Parallel()
	url := pgtest.Empty(t)
	require.NoError(t, migrations.UpBefore(t.Context(), url, "027"))
	return released{t, url, pgtest.Pool(t, url)}
}

func shipped(id string) notice.Notice {
	return notice.Notice{ID: id, To: "+12025550142", Text: "Shipped."}
}

func (r released) offer(db enqueue.Querier, n notice.Notice) enqueue.Status {
	r.t.Helper()
	result, err := enqueue.Tx(r.t.Context(), db, n)
	require.NoError(r.t, err)
	return result.Status
}

// addTold stores texts that the first release sent, which no bill has counted. The query gives id, state, recipient and age.
func (r released) addTold(query string) {
	pgtest.Exec(r.t, r.url, `WITH added AS (
		INSERT INTO sendonce.notice (seq, job_id, id, state, message_id, recipient, body, gateway, account, attempts, created_at, fresh_from, ready_at, closed_at, history)
		SELECT nextval('sendonce.notice_seq'), 0, id, state, 'SM' || id, recipient, CASE WHEN recipient <> '' THEN 'Shipped.' END, 'twilio', 'AC1', 1, at, at, at, at,
			E'{"at":"2026-01-01T00:00:00.001Z","state":"accepted","note":"Accepted, by a lookup."}\n'
		FROM (`+query+`) AS given (id, state, recipient, age), LATERAL (SELECT now() - age::interval) AS closed (at) RETURNING state
	) INSERT INTO sendonce.tally SELECT 'epoch', state, '', count(*) FROM added GROUP BY state`)
}

// lines returns the query's one column.
func (r released) lines(query string) []string {
	r.t.Helper()
	rows, _ := r.pool.Query(r.t.Context(), query)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(r.t, err)
	return lines
}

// moveOneBatch runs a migration that is stopped once it has committed a batch.
func (r released) moveOneBatch() (moved int64) {
	ctx, stop := context.WithCancel(r.t.Context())
	defer stop()
	require.ErrorIs(r.t, migrations.UpWithProgress(ctx, r.url, func(sofar, _ int64) { moved = sofar; stop() }), context.Canceled)
	return moved
}

func TestTheMoveGoesOnAfterAKillAndLosesOrDoublesNothing(t *testing.T) {
	r := newReleased(t)
	const delivered = migrations.MoveBatch + 5
	r.offer(r.pool, shipped("waiting"))
	r.addTold(fmt.Sprintf(`SELECT 'd' || n, 'delivered', '+12025550142', '9 days' FROM generate_series(1, %d) n`, delivered))
	r.addTold(`VALUES ('u', 'undelivered', '+12025550142', '9 days')`)

	require.EqualValues(t, 1, r.moveOneBatch(), "open notices go first")
	require.EqualValues(t, 1+migrations.MoveBatch, r.moveOneBatch())
	require.ErrorIs(t, migrations.Check(t.Context(), r.pool), migrations.ErrNeeded)

	// The next batch is written whole, and its connection then dies before the commit.
	pgtest.Exec(t, r.url, `CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END $$;
		CREATE CONSTRAINT TRIGGER die AFTER UPDATE ON sendonce.former_progress INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION die()`)
	require.ErrorContains(t, migrations.Up(t.Context(), r.url), pgerrcode.AdminShutdown)
	pgtest.Exec(t, r.url, `DROP FUNCTION die CASCADE`)

	var shown [][2]int64
	require.NoError(t, migrations.UpWithProgress(t.Context(), r.url, func(moved, total int64) { shown = append(shown, [2]int64{moved, total}) }))
	require.Equal(t, [][2]int64{{delivered + 1, delivered + 2}, {delivered + 2, delivered + 2}}, shown)

	closed := []string{fmt.Sprint("delivered ", delivered), "undelivered 1"}
	require.ElementsMatch(t, append(closed, "pending 1"), r.lines(`SELECT concat(state, ' ', count(*)) FROM sendonce.entry GROUP BY state`))
	for _, rows := range []string{
		`sendonce.total_by_period`, `sendonce.total_by_day`, `(SELECT state, 1 AS notices FROM sendonce.event JOIN sendonce.outcome USING (seq)) histories`,
	} {
		require.ElementsMatch(t, closed, r.lines(`SELECT concat(state, ' ', sum(notices)) FROM `+rows+` GROUP BY state`), rows)
	}
}

func TestOffersGoOnDuringTheMoveAndKnowEveryID(t *testing.T) {
	r := newReleased(t)
	r.offer(r.pool, shipped("waiting"))
	r.addTold(`VALUES ('told', 'delivered', '+12025550142', '1 day'), ('erased', 'undelivered', NULL, '99 days')`)
	ids := []string{"waiting", "told"}
	offerAll := func(moved, _ int64) {
		for _, id := range ids {
			otherText, otherBrand := shipped(id), shipped(id)
			otherText.Text, otherBrand.Brand = "Delayed.", "acme"
			require.Equal(t, enqueue.Repeated, r.offer(r.pool, shipped(id)), id)
			require.Equal(t, enqueue.Conflict, r.offer(r.pool, otherText), id)
			require.Equal(t, enqueue.Conflict, r.offer(r.pool, otherBrand), id)
		}
		require.Equal(t, enqueue.Repeated, r.offer(r.pool, shipped("erased")))
		ids = append(ids, fmt.Sprint("after-", moved))
		require.Equal(t, enqueue.Created, r.offer(r.pool, shipped(ids[len(ids)-1])))
	}
	require.NoError(t, migrations.UpBefore(t.Context(), r.url, "032"))
	offerAll(0, 0)
	require.NoError(t, migrations.UpWithProgress(t.Context(), r.url, offerAll))
	offerAll(4, 4)

	want := []string{"waiting", "after-0", "after-1", "after-2", "after-3", "after-4"}
	require.Equal(t, want, r.lines(`SELECT id FROM sendonce.pending ORDER BY seq`))
	require.Equal(t, want, r.lines(`SELECT args ->> 'notice_id' FROM sendonce.river_job JOIN sendonce.open ON job_id = id ORDER BY id`))
	require.Len(t, r.lines(`SELECT kind FROM sendonce.river_job`), len(want))
}

func TestAShopsOldSnapshotCannotStoreAnIDThatIsStillToMove(t *testing.T) {
	r := newReleased(t)
	shop, err := r.pool.BeginTx(t.Context(), pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1`})
	require.NoError(t, err)
	defer func() { _ = shop.Rollback(context.Background()) }()
	r.offer(r.pool, shipped("unseen"))
	require.NoError(t, migrations.UpBefore(t.Context(), r.url, "032"))

	require.Equal(t, enqueue.Created, r.offer(shop, shipped("new")))
	again, err := shop.Begin(t.Context())
	require.NoError(t, err)
	_, err = enqueue.Tx(t.Context(), again, shipped("unseen"))
	require.ErrorContains(t, err, pgerrcode.SerializationFailure, "as at any other time")
	require.NoError(t, again.Rollback(t.Context()))
	require.NoError(t, shop.Commit(t.Context()))

	require.NoError(t, migrations.Up(t.Context(), r.url))
	require.Equal(t, []string{"unseen", "new"}, r.lines(`SELECT id FROM sendonce.pending ORDER BY seq`))
}

func TestACancelInRiverUIOutlivesItsJobDuringTheMove(t *testing.T) {
	r := newReleased(t)
	r.offer(r.pool, shipped("canceled"))
	require.NoError(t, migrations.UpBefore(t.Context(), r.url, "032"))
	pgtest.Exec(t, r.url, `UPDATE sendonce.river_job SET state = 'cancelled', finalized_at = now(), metadata = '{"cancel_attempted_at": "2026-01-01T00:00:00Z"}'`)
	_, err := r.pool.Exec(t.Context(), `DELETE FROM sendonce.river_job`)
	require.ErrorContains(t, err, "sendonce migrate")

	require.NoError(t, migrations.Up(t.Context(), r.url))
	pgtest.Exec(t, r.url, `DELETE FROM sendonce.river_job`)
	require.Equal(t, []string{"canceled"}, r.lines(`SELECT id FROM sendonce.pending WHERE job_canceled`))
}

func TestAnUpgradeAsksOnlyForRecentPricesAndCountsErasedNoticesAsOfNoCountry(t *testing.T) {
	r := newReleased(t)
	r.addTold(`VALUES ('recent', 'delivered', '+12025550142', '71 hours'), ('failed', 'undelivered', '+33612345678', '1 hour'),
		('old', 'delivered', '+12025550142', '73 hours'), ('erased', 'delivered', NULL, '99 days')`)
	require.NoError(t, migrations.Up(t.Context(), r.url))

	require.Equal(t, []string{"failed poll", "recent poll"}, r.lines(`SELECT id || ' ' || task FROM sendonce.entry WHERE due_at <= now() ORDER BY id`))
	require.Len(t, r.lines(`SELECT task FROM sendonce.follow_up`), 2)
	totals, err := report.Of(ledger.New(r.pool, lifecycle.Timing{})).Report(t.Context(), report.Query{Since: time.Unix(0, 0), By: []report.Dimension{report.ByCountry}})
	require.NoError(t, err)
	require.Equal(t, []report.ReportRow{
		{Country: "FR", Notices: 1, Undelivered: 1, Segments: 1, Unpriced: 1},
		{Country: "US", Notices: 2, Delivered: 2, Segments: 2, Unpriced: 2},
		{Country: "ZZ", Notices: 1, Delivered: 1, Unpriced: 1},
	}, totals.Rows)
}

func TestTheQueuesThatAreGoneHandOnTheirJobsAndPauses(t *testing.T) {
	r := newReleased(t)
	for _, queue := range []string{"send_default", "retry_routed"} {
		r.offer(r.pool, shipped(queue))
	}
	pgtest.Exec(t, r.url, `UPDATE sendonce.river_job SET queue = args ->> 'notice_id';
		INSERT INTO sendonce.river_queue (name, paused_at, updated_at) SELECT queue, now(), now() FROM sendonce.river_job;
		INSERT INTO sendonce.pause (kind, name) VALUES ('brand', 'acme')`)
	require.NoError(t, migrations.Up(t.Context(), r.url))

	require.Equal(t, []string{"send", "retry"}, r.lines(`SELECT queue FROM sendonce.river_job ORDER BY id`))
	require.Equal(t, []string{"brand acme", "brand default"}, r.lines(`SELECT kind || ' ' || name FROM sendonce.pause ORDER BY name`))
	require.Equal(t, []string{"retry"}, r.lines(`SELECT name FROM sendonce.river_queue WHERE paused_at IS NOT NULL`))
}
