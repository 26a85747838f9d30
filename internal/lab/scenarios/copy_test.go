package scenarios_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/notice"
)

// restored starts a service on a dump of the shop's ledger, with the same settings and the same gateway.
func (s forgetful) restored(databaseURL string) *shop {
	settings := maps.Clone(s.Options.Env)
	settings["DATABASE_URL"] = databaseURL
	delete(settings, "SENDONCE_ADDR")
	return &shop{Shop: servicetest.New(s.t, options{Database: databaseURL, Env: settings, Unverified: true, ExpectErrors: true}), t: s.t}
}

func (s forgetful) dump() string {
	databaseURL, err := s.server.RestoreDump(s.t.Context(), "restored")
	require.NoError(s.t, err)
	return databaseURL
}

func TestARestoredDumpWaitsForAPersonAndThenTextsNobodyTwice(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	notices := servicetest.Notices(0, 30)
	s.Offer(notices[:10]...)
	dump := s.dump()
	s.Start()
	s.Offer(notices[10:20]...)
	s.awaitAllSent(20)
	s.Stop()

	restored := s.restored(dump)
	require.Equal(t, notice.WaitMoved, restored.Get(notices[0].ID).Reason, "even before a replica has run")
	restored.Start()
	restored.Offer(notices[10:]...)
	restored.AwaitPasses(2)
	require.Equal(t, 20, s.Sim.PostCount())
	require.ErrorIs(t, restored.Actions().SetPaused(t.Context(), installation.Pause{}, false), home.ErrMoved)

	restored.declareReal(home.Real{})
	restored.awaitAllSent(len(notices))
	for _, n := range notices {
		require.Len(t, s.Sim.Texts(n.To), 1)
	}
	require.Empty(t, restored.progress().Forgot, "the person who restored it knows")
}

func TestACopyTouchesNothingOfItsOriginals(t *testing.T) {
	var webhooks atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { webhooks.Add(1) }))
	t.Cleanup(receiver.Close)
	orders := pgtest.Empty(t)
	pgtest.Exec(t, orders, outbox.Schema)
	s := newForgetful(t, options{Env: env{
		"SENDONCE_OUTBOX_URL": orders, "SENDONCE_WEBHOOK_URL": receiver.URL, "SENDONCE_WEBHOOK_SECRET": "whsec_" + strings.Repeat("c2VjcmV0", 6),
	}})
	s.Start()
	s.Stop()
	s.Offer(servicetest.Notices(0, 3)...)
	_, err := s.Ledger.Cancel(t.Context(), first.ID, "operator")
	require.NoError(t, err)
	pgtest.Exec(t, orders, `INSERT INTO sendonce_outbox (payload) VALUES ('{"id": "theirs", "to": "+12025550199", "text": "Hi"}')`)
	_, err = home.Of(s.Ledger).DeclareCopy(t.Context(), "operator")
	require.ErrorContains(t, err, "has not moved")

	staging := s.restored(s.dump())
	reads := s.Sim.Reads()
	staging.Start()
	staging.AwaitPasses(3)
	require.Equal(t, reads, s.Sim.Reads())
	canceled, err := home.Of(staging.Ledger).DeclareCopy(t.Context(), "operator")
	require.NoError(t, err)
	require.Equal(t, 2, canceled)

	own := servicetest.Notice(5)
	staging.Offer(own)
	staging.AwaitSent(own.ID)
	staging.AwaitPasses(2)
	staging.Stop()
	require.Equal(t, 1, s.Sim.PostCount())
	require.Zero(t, webhooks.Load())
	require.Equal(t, 4, staging.Count(`SELECT count(*) FROM sendonce.notice`), "it took no outbox row")
	require.Zero(t, staging.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'outcome_webhook' AND args ->> 'notice_id' <> '`+own.ID+`'`))

	_, err = service.Start(t.Context(), staging.Settings(), service.Options{Log: zap.NewNop()})
	require.ErrorContains(t, err, "is its original's")
}

func TestAnotherRunAtANewAddressHasMoved(t *testing.T) {
	s := newForgetful(t, options{})
	s.Start()
	s.Stop()
	s.Offer(first)
	s.restart()
	s.Options.Env["SENDONCE_PUBLIC_URL"] = "http://127.0.0.1:1"
	s.Start()
	require.Equal(t, home.ToAnotherAddress, s.progress().Moved)
	s.requireTexts(first.To, 0)
	s.declareReal(home.Real{NothingLost: true})
	s.requireToldOnce([]notice.Notice{first})
}
