// Package scenarios_test plays the cases that the promises rest on through the whole service,
// on real Postgres and against the simulator over HTTP. When each test ends, the harness
// also holds the whole ledger against what the phones received.
package scenarios_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are processors.
	_ = flag.Set("test.parallel", "8")
	pgtest.Main(m)
}

type (
	options = servicetest.Options
	env     = servicetest.Env
)

var (
	first = servicetest.Notice(0)
	// noCallbacks leaves lookups and polls as the only way to a late receipt.
	noCallbacks = env{"SENDONCE_PUBLIC_URL": ""}
	onBird      = env{"SENDONCE_GATEWAY": "bird"}
)

// patient adds a timeout that a busy machine does not reach. Doubt that a test did not script would change its counts.
func patient(settings env) env {
	all := env{"SENDONCE_ATTEMPT_TIMEOUT": "20s"}
	maps.Copy(all, settings)
	return all
}

// shop adds what these tests share to the harness.
type shop struct {
	*servicetest.Shop
	t        *testing.T
	controls int
}

func newShop(t *testing.T, o options) *shop {
	t.Helper()
	t.Parallel()
	return &shop{Shop: servicetest.New(t, o), t: t}
}

func start(t *testing.T, o options) *shop {
	t.Helper()
	s := newShop(t, o)
	s.Start()
	return s
}

// requireTexts keeps watching after the job has ended, and then counts what the phone received.
func (s *shop) requireTexts(phone string, want int) {
	s.t.Helper()
	s.AwaitPasses(2)
	require.Len(s.t, s.Sim.Texts(phone), want)
}

// sendControl sends a notice that is late enough to vouch for the log as it was at id's last post.
func (s *shop) sendControl(id string) {
	s.t.Helper()
	gap := s.Ledger.Timing().Settle / 2
	s.Until("a control would count", func() bool { return s.Status().Now.After(s.Get(id).LastPost.Add(gap)) })
	s.controls++
	control := servicetest.Notice(9000 + s.controls)
	s.Offer(control)
	s.AwaitSent(control.ID)
}

func (s *shop) awaitSettled(id string) {
	s.t.Helper()
	s.Until(id+" is past the settle time", func() bool {
		entry, err := s.Ledger.Load(s.t.Context(), id)
		return err == nil && entry.Settled()
	})
}

func (s *shop) awaitDetail(id, part string) {
	s.t.Helper()
	s.Until(id+" says "+part, func() bool { return strings.Contains(s.Get(id).Detail, part) })
}

func (s *shop) awaitCount(state notice.State, count int) {
	s.t.Helper()
	s.Until(fmt.Sprint(count, " are ", state), func() bool { return s.Status().Counts[state] == int64(count) })
}

func (s *shop) awaitAllSent(count int) {
	s.t.Helper()
	s.Until(fmt.Sprint(count, " are sent"), func() bool {
		counts := s.Status().Counts
		return counts[notice.Accepted]+counts[notice.Delivered] == int64(count)
	})
}

// riverUI is the client through which River UI acts.
func (s *shop) riverUI() *river.Client[pgx.Tx] {
	client, err := river.NewClient(riverpgxv5.New(s.Pool), &river.Config{Schema: postgres.Schema})
	require.NoError(s.t, err)
	return client
}

func (s *shop) awaitJob(id string, state rivertype.JobState) (job *rivertype.JobRow) {
	s.t.Helper()
	ui := s.riverUI()
	s.Until("the job of "+id+" is "+string(state), func() bool {
		var err error
		job, err = ui.JobGet(s.t.Context(), s.Get(id).JobID)
		return err == nil && job.State == state
	})
	return job
}

func (s *shop) addJobs(id string, count int) {
	s.Exec(fmt.Sprintf(`INSERT INTO sendonce.river_job (kind, queue, args)
		SELECT 'send_notice', 'send', '{"notice_id": "%s"}' FROM generate_series(1, %d)`, id, count))
}

func (s *shop) awaitJobsEnded() {
	s.t.Helper()
	s.Until("every send job has ended", func() bool {
		return s.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice' AND finalized_at IS NULL`) == 0
	})
}

func (s *shop) failReads(status int) {
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Status: status} })
}

func states(record readback.Record) (passed []notice.State) {
	for _, event := range record.History {
		passed = append(passed, event.State)
	}
	return passed
}

type sendFunc func(context.Context, gateway.Message, *gateway.Doubt) (gateway.Receipt, error)

type lookupFunc func(context.Context, gateway.Query) (gateway.Receipt, error)

// wrapped is an adapter with a test's own behaviour around its calls.
type wrapped struct {
	gateway.Gateway
	send   sendFunc
	lookup lookupFunc
}

func (w wrapped) SendOnce(ctx context.Context, m gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
	return w.send(ctx, m, doubt)
}

func (w wrapped) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	return w.lookup(ctx, query)
}

func aroundSend(around func(sendFunc) sendFunc) func(gateway.Gateway) gateway.Gateway {
	return func(inner gateway.Gateway) gateway.Gateway {
		return wrapped{Gateway: inner, send: around(inner.SendOnce), lookup: inner.Lookup}
	}
}

func aroundLookup(around func(lookupFunc) lookupFunc) func(gateway.Gateway) gateway.Gateway {
	return func(inner gateway.Gateway) gateway.Gateway {
		return wrapped{Gateway: inner, send: inner.SendOnce, lookup: around(inner.Lookup)}
	}
}
