package scenarios_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

const canary = "+12025550199"

// mending adds automatic resends and the canary to the settings.
func mending(more env) env {
	settings := env{"SENDONCE_AUTO_RESENDS": "3", "SENDONCE_CANARY_TO": canary}
	maps.Copy(settings, more)
	return settings
}

// alarms returns the names of the present alarms of that severity.
func (s *shop) alarms(severity alarm.Severity) (names []string) {
	settings := s.Settings()
	for _, a := range alarm.Evaluate(s.Status(), alarm.Thresholds{PageCount: settings.PageCount, PageAge: settings.PageAge}) {
		if a.Severity == severity {
			names = append(names, a.Name)
		}
	}
	return names
}

func TestOneOrderAtNightIsToldOnceAndWakesNobody(t *testing.T) {
	s := start(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": ""})})
	s.Sim.Script(first.To, simulator.Vanish(), simulator.LoseReply())
	night := first
	night.Order, night.TimeZone, night.OccurredAt = "#1042", "Asia/Kolkata", notice.At(time.Now())
	s.Offer(night)

	s.Until("the resend has its receipt", func() bool {
		require.Empty(t, s.alarms(alarm.Page))
		return s.Count(`SELECT count(message_id) FROM sendonce.entry`) == 1
	})
	original, resend := s.Get(first.ID), s.Get("shipped-0~2")
	require.Equal(t, []string{"absent", resend.ID}, []string{string(original.Reason), original.ResentAs})
	require.Equal(t, []string{night.Order, night.TimeZone, string(night.OccurredAt)}, []string{resend.Order, resend.TimeZone, resend.OccurredAt})
	require.Equal(t, original.Entry.Expiry(), resend.Entry.Expiry())
	s.requireTexts(first.To, 1)
	require.Empty(t, s.alarms(alarm.Page))
}

func TestACustomerWhoseResendsAreSpentIsAlarmed(t *testing.T) {
	s := start(t, options{Env: mending(env{"SENDONCE_AUTO_RESENDS": "1"})})
	s.Sim.Script(first.To, simulator.ServerError(false), simulator.ServerError(false))
	s.Offer(first)

	last := s.Await("shipped-0~2", notice.NotSent)
	require.Empty(t, last.ResentAs)
	require.Contains(t, last.History[len(last.History)-1].Note, "resends are spent")
	require.NotEmpty(t, s.alarms(alarm.Warning))
	s.requireTexts(first.To, 0)
}

func TestOnlyADropForOurOwnFaultIsResent(t *testing.T) {
	s := start(t, options{Env: mending(nil)})
	unreachable := servicetest.Notice(1)
	s.Sim.Script(first.To, simulator.Undelivered(simulator.CodeQueueOverflow).And(simulator.RepeatCallbacks()))
	s.Sim.Script(unreachable.To, simulator.Undelivered(30003))
	s.Offer(first, unreachable)

	s.Await("shipped-0~2", notice.Delivered)
	s.AwaitPasses(2)
	require.Len(t, s.Sim.Received(first.To), 1)
	require.Equal(t, "twilio:30001", s.Get(first.ID).Code)
	require.Empty(t, s.Await(unreachable.ID, notice.Undelivered).ResentAs)
}

func TestALogOutOfOrderCostsOneSecondTextAndThenResendsStop(t *testing.T) {
	s := start(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "4s"}), Unverified: true})
	s.Sim.Script(first.To, simulator.Reset(true).And(simulator.ListLate(20*time.Second)))
	s.Offer(first)

	// No callback comes, so only a second look at the absent notice can find its message.
	s.AwaitSent(first.ID)
	require.Contains(t, states(s.Get(first.ID)), notice.NotSent)
	s.AwaitSent("shipped-0~2")
	require.Len(t, s.Sim.Texts(first.To), 2)
	require.Contains(t, s.alarms(alarm.Page), "SendonceSecondText")

	next := servicetest.Notice(1)
	s.Sim.Script(next.To, simulator.Reset(true).And(simulator.ListLate(time.Hour)))
	s.Offer(next)
	record := s.Await(next.ID, notice.NotSent)
	require.Empty(t, record.ResentAs)
	require.Contains(t, record.History[len(record.History)-1].Note, "suspended")
	s.requireTexts(next.To, 1)
}

func TestALogThatLagsOrIsRedactedGetsNoResend(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*simulator.Simulator, bool){
		"lagging": (*simulator.Simulator).SetListHidden, "redacted": (*simulator.Simulator).SetRedacted,
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": ""})})
			spoil(s.Sim, true)
			s.Sim.Script(first.To, simulator.Reset(true))
			s.Offer(first)
			s.requireStaysUnconfirmed(first.ID)

			spoil(s.Sim, false)
			require.Empty(t, s.AwaitSent(first.ID).ResentAs)
			s.requireTexts(first.To, 1)
		})
	}
}

func TestASuspensionAlsoHoldsTheResendsThatAreNotYetPosted(t *testing.T) {
	s := newShop(t, options{Env: mending(nil), Unverified: true})
	s.Sim.SetCallbacksOff(true)
	hidden := servicetest.Notices(0, 2)
	for _, n := range hidden {
		s.Sim.Script(n.To, simulator.ListLate(time.Hour))
		s.leaveUnconfirmed(n, true)
	}
	s.SetPaused(true)
	s.Exec(`UPDATE lab.entry SET last_post_at = last_post_at - interval '2 seconds'`)
	s.Sim.Inject(simulator.Message{To: canary, From: simulator.OtherFrom, Body: "812244 is the code for signing in"})
	s.Start()
	s.awaitCount(notice.Pending, 2)

	s.callBack(s.Sim.Texts(hidden[0].To)[0].ID, "delivered", 0)
	s.SetPaused(false)
	s.awaitDetail("shipped-1~2", "suspended")
	s.requireTexts(hidden[1].To, 1)
}

func TestACancelOutlivesTheReceiptThatFollowsIt(t *testing.T) {
	s := newShop(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": ""})})
	notices := servicetest.Notices(0, 3)
	for _, n := range notices {
		s.Sim.Script(n.To, simulator.StaySent())
		s.leaveUnconfirmed(n, true)
	}
	_, err := s.Ledger.Cancel(t.Context(), notices[0].ID, "operator")
	require.NoError(t, err)
	_, err = customer.Of(s.Ledger).Forget(t.Context(), notices[1].To, "operator")
	require.NoError(t, err)
	_, err = s.riverUI().JobCancel(t.Context(), s.Get(notices[2].ID).JobID)
	require.NoError(t, err)
	s.Start()

	for _, n := range notices {
		require.NoError(t, s.Sim.SetStatus(s.AwaitSent(n.ID).MessageID, "failed", simulator.CodeQueueOverflow))
	}
	s.awaitCount(notice.Undelivered, len(notices))
	s.AwaitPasses(2)
	require.Equal(t, len(notices), s.Count(`SELECT count(*) FROM sendonce.notice`))
}

func TestACancelOfTheOfferedIDStopsItsAutomaticResend(t *testing.T) {
	s := start(t, options{Env: mending(env{"SENDONCE_RECONCILE_EVERY": "10m"})})
	s.Sim.Script(first.To, simulator.Undelivered(simulator.CodeQueueOverflow))
	s.Offer(first)
	s.Await(first.ID, notice.Undelivered)

	canceled, err := s.Ledger.Cancel(t.Context(), first.ID, "operator")
	require.NoError(t, err)
	again, err := s.Actions().Cancel(t.Context(), ask(first.ID))
	require.NoError(t, err)
	require.Equal(t, []string{"shipped-0~2", "shipped-0~2", "canceled"}, []string{canceled.ID, again.ID, string(again.Reason)})
}
