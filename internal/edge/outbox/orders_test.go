package outbox_test

import (
	"encoding/json"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// fail makes the function that the tests' triggers run, and mend drops it with them.
const (
	fail = `CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'disk full'; END $$;`
	mend = `DROP FUNCTION public.fail CASCADE`
)

// orders is an order service's own database, beside a shop whose service has not started.
type orders struct {
	*outbox.Outbox
	tb   testing.TB
	url  string
	pool *pgxpool.Pool
	shop *servicetest.Shop
}

func newOrders(tb testing.TB, url string, options servicetest.Options) *orders {
	tb.Helper()
	o := &orders{tb: tb, url: url, pool: pgtest.Pool(tb, url)}
	o.exec(outbox.Schema + outbox.Schema)
	options.Env = servicetest.Env{"SENDONCE_OUTBOX_URL": url}
	o.shop = servicetest.New(tb, options)
	var err error
	o.Outbox, err = outbox.Open(tb.Context(), url, o.shop.Ledger, false)
	require.NoError(tb, err)
	tb.Cleanup(o.Close)
	return o
}

func setUp(t *testing.T, options servicetest.Options) *orders {
	t.Helper()
	t.Parallel()
	return newOrders(t, pgtest.Empty(t), options)
}

func (o *orders) exec(sql string) {
	o.tb.Helper()
	_, err := o.pool.Exec(o.tb.Context(), sql)
	require.NoError(o.tb, err)
}

func (o *orders) insert(payloads ...string) {
	o.tb.Helper()
	_, err := o.pool.Exec(o.tb.Context(), `INSERT INTO sendonce_outbox (payload) SELECT unnest($1::text[])`, payloads)
	require.NoError(o.tb, err)
}

func (o *orders) ship(notices ...notice.Notice) {
	o.tb.Helper()
	payloads := make([]string, len(notices))
	for i, n := range notices {
		payload, err := json.Marshal(n)
		require.NoError(o.tb, err)
		payloads[i] = string(payload)
	}
	o.insert(payloads...)
}

func (o *orders) payloads() []string {
	o.tb.Helper()
	rows, _ := o.pool.Query(o.tb.Context(), `SELECT coalesce(payload, '') FROM sendonce_outbox ORDER BY id`)
	payloads, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(o.tb, err)
	return payloads
}

func (o *orders) sweep() { o.tb.Helper(); require.NoError(o.tb, o.Sweep(o.tb.Context())) }

func (o *orders) stored() int { return o.shop.Count(`SELECT count(*) FROM sendonce.notice`) }

func (o *orders) requireCounts(waiting, stuck int64) {
	o.tb.Helper()
	summary, err := o.Summary(o.tb.Context())
	require.NoError(o.tb, err)
	require.Equal(o.tb, outbox.Summary{Waiting: waiting, Oldest: summary.Oldest, Stuck: stuck}, summary)
	require.Equal(o.tb, waiting > 0, summary.Oldest != nil)
}

// requireOneTextEach keeps watching for a reconciler pass after the last text.
func (o *orders) requireOneTextEach(notices ...notice.Notice) {
	o.tb.Helper()
	for _, n := range notices {
		o.shop.AwaitSent(n.ID)
	}
	o.shop.AwaitPasses(1)
	for _, n := range notices {
		require.Len(o.tb, o.shop.Sim.Texts(n.To), 1)
	}
}

// refuseConnections takes a database down, until the function that it returns is called.
func refuseConnections(t *testing.T, url string) (restore func()) {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	admin := pgtest.Pool(t, pgtest.Empty(t))
	run := func(sql string) {
		_, err := admin.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	run(`ALTER DATABASE ` + config.Database + ` ALLOW_CONNECTIONS false`)
	run(`SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '` + config.Database + `'`)
	return func() { run(`ALTER DATABASE ` + config.Database + ` ALLOW_CONNECTIONS true`) }
}
