package scenarios_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

// forgetful is a shop on a server of its own, which can be rolled back.
type forgetful struct {
	*shop
	server *privatepg.Server
}

func newForgetful(t *testing.T, o options) forgetful {
	t.Helper()
	t.Parallel()
	server, err := privatepg.Start(t.Context(), privatepg.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	require.NoError(t, migrations.Up(t.Context(), server.URL()))
	o.Database, o.ExpectErrors = server.URL(), true
	return forgetful{&shop{Shop: servicetest.New(t, o), t: t}, server}
}

func (s forgetful) snapshot() privatepg.Snapshot {
	snapshot, err := s.server.Snapshot(s.t.Context())
	require.NoError(s.t, err)
	return snapshot
}

func (s forgetful) rollBack(to privatepg.Snapshot) {
	require.NoError(s.t, s.server.RollBack(s.t.Context(), to))
	s.Reconnect()
}

func (s forgetful) restart() {
	require.NoError(s.t, s.server.Restart(s.t.Context()))
	s.Reconnect()
}

func (s *shop) progress() home.Progress {
	progress, err := home.Of(s.Ledger).Progress(s.t.Context())
	require.NoError(s.t, err)
	return progress
}

func (s *shop) awaitHalt(halt notice.Reason) {
	s.t.Helper()
	s.Until("the halt is "+string(halt), func() bool { return s.progress().Halt == halt })
}

func (s *shop) declareReal(word home.Real) {
	word.By = "operator"
	_, err := home.Of(s.Ledger).DeclareReal(s.t.Context(), word)
	require.NoError(s.t, err)
}

func (s *shop) requireToldOnce(notices []notice.Notice) {
	s.t.Helper()
	for _, n := range notices {
		require.Equal(s.t, s.AwaitSent(n.ID).MessageID, s.Sim.Texts(n.To)[0].ID)
	}
	s.AwaitPasses(1)
	for _, n := range notices {
		require.Len(s.t, s.Sim.Texts(n.To), 1, n.ID)
	}
}

var mailOnly = notice.Notice{ID: "mailed", Email: "ann@home.example", Text: "Your order has shipped."}

func TestARollbackUnderARunningServiceTextsNobodyTwice(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]env{"twilio": noCallbacks, "bird": onBird} {
		t.Run(name, func(t *testing.T) {
			s := newForgetful(t, options{Env: settings})
			mails := s.AddMailbox(mailbox.Options{})
			notices, stopped := servicetest.Notices(0, 40), servicetest.Notice(40)
			s.Offer(append(notices[:20:20], mailOnly)...)
			before := s.snapshot()
			s.Start()
			s.Offer(append(notices[20:30:30], stopped)...)
			s.awaitAllSent(32)
			s.Reply(stopped.To, "Please stop texting me")
			s.Sim.ExpireKeys()

			s.rollBack(before)
			s.Offer(stopped)
			stopped.ID, stopped.Text = "after-the-stop", "Another order has shipped."
			s.Offer(append(notices[20:], stopped)...)
			s.requireToldOnce(notices)
			require.Equal(t, notice.OptedOut, s.Await(stopped.ID, notice.NotSent).Reason)
			require.Len(t, s.Sim.Posts(stopped.To), 1)
			require.Contains(t, s.Await(mailOnly.ID, notice.Unconfirmed).Detail, "forgotten")
			require.Len(t, mails.To(mailOnly.Email), 1)
			require.Equal(t, home.ByAdoption, s.progress().Forgot)
		})
	}
}

func TestAPromotedStandbyThatLaggedCatchesUpAndSaysSo(t *testing.T) {
	s := newForgetful(t, options{})
	s.Start()
	before := s.snapshot()
	notices := servicetest.Notices(0, 10)
	s.Offer(notices...)
	s.awaitAllSent(len(notices))
	s.Stop()
	require.NoError(t, s.server.FailOver(t.Context(), before))
	s.Reconnect()

	s.Start()
	s.awaitHalt("")
	require.Equal(t, home.ByTimeline, s.progress().Forgot)
	s.Offer(notices...)
	s.requireToldOnce(notices)
}

func TestAPlainRestartNeedsNobodyAndCostsLaterNoticesNoLookup(t *testing.T) {
	s := newForgetful(t, options{})
	mails := s.AddMailbox(mailbox.Options{})
	s.Start()
	s.Stop()
	s.Offer(first, mailOnly)
	s.restart()
	require.Equal(t, notice.WaitCatchingUp, s.Get(first.ID).Reason)

	s.Start()
	s.requireToldOnce([]notice.Notice{first})
	s.Await(mailOnly.ID, notice.Accepted)
	require.Len(t, mails.To(mailOnly.Email), 1)
	require.Empty(t, s.progress().Forgot)

	s.Stop()
	later := servicetest.Notice(1)
	s.Offer(later)
	require.False(t, s.Get(later.ID).Entry.Unsure())
}

func TestACancelDuringACatchUpIsKeptAndNeverDeniesAText(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	sent, unsent := servicetest.Notice(0), servicetest.Notice(1)
	s.Offer(sent)
	before := s.snapshot()
	s.Start()
	s.AwaitSent(sent.ID)
	s.Stop()
	s.rollBack(before)
	s.Offer(unsent)
	for _, n := range []notice.Notice{sent, unsent} {
		canceled, err := s.Ledger.Cancel(t.Context(), n.ID, "operator")
		require.NoError(t, err)
		require.Equal(t, notice.Unconfirmed, canceled.State)
	}

	s.Start()
	require.Equal(t, notice.Canceled, s.Await(unsent.ID, notice.NotSent).Reason)
	s.requireToldOnce([]notice.Notice{sent})
	require.Empty(t, s.Sim.Posts(unsent.To))
}

func TestAnExpiredNoticeThatWasSentInTheGapIsNotCalledUnsent(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.Offer(first)
	before := s.snapshot()
	s.Start()
	s.AwaitSent(first.ID)
	s.Stop()
	s.rollBack(before)
	unsent := servicetest.Notice(1)
	s.Offer(unsent)
	s.Exec(`UPDATE sendonce.notice SET expires_at = now(); DELETE FROM sendonce.river_job`)

	s.Start()
	require.Equal(t, notice.Expired, s.Await(unsent.ID, notice.NotSent).Reason)
	s.requireToldOnce([]notice.Notice{first})
}

func TestTwinsShareOneForgottenTextAndASimilarOneOnlyDelays(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.Start()
	before := s.snapshot()
	other := servicetest.Notice(1)
	s.Offer(first, other)
	s.awaitAllSent(2)
	s.rollBack(before)

	twin, similar := first, other
	twin.ID, similar.ID, similar.Text = "twin", "similar", other.Text+" Sorry for the wait."
	s.Offer(first, twin, similar)
	require.NotEqual(t, s.AwaitSent(first.ID).MessageID, s.AwaitSent(twin.ID).MessageID)
	require.Contains(t, s.Await(similar.ID, notice.Unconfirmed).Detail, "forgotten")
	s.Offer(other)
	s.AwaitSent(similar.ID)
	s.requireTexts(first.To, 2)
	require.Equal(t, []string{other.Text, similar.Text}, s.SentTo(other.To))
}

func TestOnBirdANoticeFindsTheTextOfItsForgottenResend(t *testing.T) {
	s := newForgetful(t, options{Env: onBird})
	s.Offer(first)
	before := s.snapshot()
	_, err := s.Ledger.Cancel(t.Context(), first.ID, "operator")
	require.NoError(t, err)
	_, err = s.Ledger.ChangeChain(t.Context(), first.ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	require.NoError(t, err)
	s.Start()
	s.AwaitSent(first.ID + "~2")
	s.rollBack(before)
	s.requireToldOnce([]notice.Notice{first})
}

func TestStraysWellAfterTheMarkStopTheLedgerUnlessItsSenderIsShared(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]bool{"its own": false, "shared": true} {
		t.Run(name, func(t *testing.T) {
			s := newForgetful(t, options{Simulator: simulator.Options{MaxPageSize: 2}})
			s.Offer(first)
			s.Exec(`UPDATE sendonce.home SET alive_at = now() - interval '1 hour'`)
			stray := func(age time.Duration) {
				at := time.Now().Add(-age)
				s.Sim.Inject(simulator.Message{To: servicetest.Phone(7), From: simulator.From, Body: "Your code is 552013.", CreatedAt: at, SentAt: at})
			}
			if shared {
				stray(20 * time.Hour)
			}
			for range 5 {
				stray(10 * time.Minute)
			}
			s.restart()
			s.Start()
			if !shared {
				s.awaitHalt(notice.WaitMoved)
				require.Equal(t, home.Outrun, s.progress().Moved)
				s.requireTexts(first.To, 0)
				s.declareReal(home.Real{})
			}
			s.requireToldOnce([]notice.Notice{first})
		})
	}
}

func TestAnUnreadableLogHoldsTheCatchUpUntilAPersonSkipsIt(t *testing.T) {
	s := newForgetful(t, options{})
	s.Offer(first)
	s.restart()
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault {
		return simulator.ReadFault{Status: http.StatusUnauthorized}
	})
	s.Start()
	s.Until("the problem is stored", func() bool { return s.progress().Problem != "" })
	s.requireTexts(first.To, 0)
	s.declareReal(home.Real{NothingLost: true})
	s.requireToldOnce([]notice.Notice{first})
}

// logless is a gateway whose provider keeps no log.
type logless struct{ gateway.Gateway }

func (logless) Log(context.Context, time.Time, func(gateway.Logged) error) error {
	return errors.ErrUnsupported
}

func (logless) Lookup(context.Context, gateway.Query) (gateway.Receipt, error) {
	return gateway.Receipt{}, errors.ErrUnsupported
}

func TestAGatewayWithNoLogGoesOnOnlyOnTheSameTimeline(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks, Wrap: func(g gateway.Gateway) gateway.Gateway { return logless{g} }})
	s.Offer(first)
	s.restart()
	s.Start()
	s.requireToldOnce([]notice.Notice{first})

	require.NoError(t, s.server.FailOver(t.Context(), s.snapshot()))
	s.Reconnect()
	s.awaitHalt(notice.WaitMoved)
	require.Equal(t, home.WithoutLog, s.progress().Moved)
}

func TestAnOrdinaryRoleNoticesARestartWhateverIsHiddenFromIt(t *testing.T) {
	s := newForgetful(t, options{})
	s.Exec(`CREATE ROLE shop LOGIN PASSWORD 'shop'; GRANT pg_read_all_data, pg_write_all_data TO shop; GRANT ALL ON ALL FUNCTIONS IN SCHEMA sendonce TO shop;
		REVOKE ALL ON FUNCTION pg_control_system, pg_current_wal_lsn FROM PUBLIC`)
	address, err := url.Parse(s.DatabaseURL)
	require.NoError(t, err)
	address.User = url.UserPassword("shop", "shop")
	s.Options.Env["DATABASE_URL"] = address.String()
	s.Start()
	s.Offer(first)
	s.AwaitSent(first.ID)
	before := s.snapshot()
	second := servicetest.Notice(1)
	s.Offer(second)
	s.AwaitSent(second.ID)
	s.rollBack(before)
	s.Offer(second)
	s.requireToldOnce([]notice.Notice{first, second})
}

func TestAStopSentWhileTheServiceWasDownComesBeforeTheBacklog(t *testing.T) {
	t.Parallel()
	t.Run("after a stop", func(t *testing.T) { requireStopsComeFirst(t, false) })
	t.Run("after a kill in a read of the replies", func(t *testing.T) { requireStopsComeFirst(t, true) })
}

func requireStopsComeFirst(t *testing.T, claimed bool) {
	s := start(t, options{Env: noCallbacks, Simulator: simulator.Options{MaxPageSize: 3}})
	earlier := servicetest.Notices(0, 20)
	s.Offer(earlier...)
	s.awaitAllSent(len(earlier))
	s.Stop()
	if claimed {
		// This claim does not lapse within the test.
		s.Exec(`UPDATE sendonce.reply_reading SET busy = true, tried_at = now() + interval '1 hour'`)
	}
	for _, n := range earlier {
		s.Reply(n.To, "Please stop texting me")
		n.ID += "-again"
		s.Offer(n)
	}
	s.Start()
	s.awaitCount(notice.NotSent, len(earlier))
	require.Len(t, s.Sim.Messages(), 2*len(earlier), "one text and one reply each")
}
