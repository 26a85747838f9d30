package outbox_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestARowOutlivesAFailedCommitOfTheLedger(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.ship(servicetest.Notice(1))
	before := o.payloads()
	o.shop.Exec(fail + `CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON sendonce.notice INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.fail()`)
	require.ErrorContains(t, o.Sweep(t.Context()), "disk full")
	require.Equal(t, before, o.payloads(), "the row is the only copy")
	o.requireCounts(1, 0)

	o.shop.Exec(mend)
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notice(1))
}

func TestACrashBeforeTheDeleteLeavesOneNoticeCountedOnce(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.ship(servicetest.Notice(1))
	o.exec(`CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END $$;
		CREATE TRIGGER fail AFTER DELETE ON sendonce_outbox EXECUTE FUNCTION public.fail()`)
	require.ErrorContains(t, o.Sweep(t.Context()), "the outbox's database")
	require.Len(t, o.payloads(), 1)
	require.Equal(t, 1, o.stored())
	o.requireCounts(0, 0)

	o.exec(mend)
	o.sweep()
	require.Empty(t, o.payloads())
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notice(1))
}

func TestEitherDatabaseMayBeDown(t *testing.T) {
	o := setUp(t, servicetest.Options{NoWork: true, ExpectErrors: true})
	o.ship(servicetest.Notice(1))
	restore := refuseConnections(t, o.url)
	o.shop.Start()
	_, err := o.Summary(t.Context())
	require.ErrorContains(t, err, "the outbox's database")
	require.Eventually(t, func() bool { return o.shop.Logs.FilterMessageSnippet("cannot relay").Len() > 0 }, servicetest.Patience, 10*time.Millisecond)
	restore()
	o.shop.Await("shipped-1", "pending")

	restore = refuseConnections(t, o.shop.DatabaseURL)
	o.pool.Reset()
	o.ship(servicetest.Notice(2))
	_, err = o.Summary(t.Context())
	require.ErrorContains(t, err, "the ledger")
	_ = o.Sweep(t.Context()) // It fails, unless the service's relay holds the row.
	require.NotEmpty(t, o.payloads())
	restore()
	o.shop.Pool.Reset()
	require.Eventually(t, func() bool { return len(o.payloads()) == 0 }, servicetest.Patience, 10*time.Millisecond)
	require.Equal(t, 2, o.stored())
}

func TestAMissingTableSaysHowToMakeIt(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.exec(`DROP TABLE sendonce_outbox`)
	_, err := o.Summary(t.Context())
	require.ErrorContains(t, err, "sendonce outbox schema")
}

func TestARelayPassesRowsThatAnotherHoldsAndComesBackForThem(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.ship(servicetest.Notice(1))
	other, err := o.pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = other.Rollback(t.Context()) }()
	// The second row also commits after one with a higher id has been relayed.
	_, err = other.Exec(t.Context(), `SELECT FROM sendonce_outbox FOR UPDATE;
		INSERT INTO sendonce_outbox (payload) VALUES ('{"id": "late", "to": "+12025550142", "text": "Hi"}')`)
	require.NoError(t, err)
	o.ship(servicetest.Notice(2))
	o.sweep()
	require.Equal(t, 1, o.stored())

	require.NoError(t, other.Commit(t.Context()))
	o.sweep()
	require.Equal(t, 3, o.stored())
}

func TestAnIDThatAnOpenTransactionHoldsStallsNoOtherRow(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	held := servicetest.Notices(0, 20)
	open, err := o.shop.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = open.Rollback(t.Context()) }()
	_, err = enqueue.ManyTx(t.Context(), open, held)
	require.NoError(t, err)

	o.ship(servicetest.Notices(0, 22)...)
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notices(20, 2)...)
	o.ship(servicetest.Notice(22))
	o.requireOneTextEach(servicetest.Notice(22))
	o.requireCounts(int64(len(held)), 0)

	require.NoError(t, open.Rollback(t.Context()))
	o.requireOneTextEach(held...)
}

func TestReplicasThatWorkNoJobsShareABacklog(t *testing.T) {
	o := setUp(t, servicetest.Options{NoWork: true})
	o.shop.Start()
	o.shop.AddReplica()
	o.ship(servicetest.Notices(0, 4*outbox.BatchSize)...)
	o.shop.Until("all are relayed", func() bool { return o.stored() == 4*outbox.BatchSize })
	require.Equal(t, 4*outbox.BatchSize, o.shop.Count(`SELECT count(*) FROM sendonce.river_job`))
	o.requireCounts(0, 0)
}

func TestSummaryCountsEachCustomerOnceAndAllOfALongBacklog(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.requireCounts(0, 0)
	o.shop.Offer(servicetest.Notice(0))
	o.ship(servicetest.Notice(1))
	o.ship(servicetest.Notices(0, outbox.MaxCompared+10)...)
	o.requireCounts(outbox.MaxCompared+9, 0)
}

func BenchmarkBacklog(b *testing.B) {
	const backlog = 20_000
	o := newOrders(b, pgtest.Empty(b), servicetest.Options{Unverified: true})
	o.shop.Exec(`DROP FUNCTION public.announce CASCADE`)
	relayed := 0
	for b.Loop() {
		b.StopTimer()
		o.ship(servicetest.Notices(relayed, backlog)...)
		b.StartTimer()
		o.sweep()
		relayed += backlog
	}
	b.ReportMetric(float64(relayed)/b.Elapsed().Seconds(), "rows/s")
	require.Equal(b, relayed, o.stored())
}

func BenchmarkRowToLedger(b *testing.B) {
	o := newOrders(b, pgtest.Empty(b), servicetest.Options{NoWork: true})
	o.shop.Start()
	// Each row is written just after a poll, which is the worst moment.
	for n := 0; b.Loop(); n++ {
		o.ship(servicetest.Notice(n))
		o.shop.Await(servicetest.Notice(n).ID, "pending")
	}
}
