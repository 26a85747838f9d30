package scenarios_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func (s *shop) awaitHold() {
	s.t.Helper()
	s.Until("the breaker opens", func() bool { return len(s.Status().Holds) > 0 })
}

func TestATotalOutageCostsAtMostTheConcurrency(t *testing.T) {
	const backlog, concurrency = 500, 10
	s := start(t, options{Env: env{"SENDONCE_CONCURRENCY": "10"}})
	s.Sim.SetFaults(simulator.Always(simulator.Vanish()))
	s.failReads(http.StatusServiceUnavailable)
	s.Offer(servicetest.Notices(0, backlog)...)
	s.awaitHold()
	s.AwaitPasses(5)

	lost := s.Sim.PostCount()
	require.LessOrEqual(t, lost, concurrency)
	require.Equal(t, notice.WaitHeld, s.Get(servicetest.Notice(backlog-1).ID).Reason)
	require.Equal(t, lost, s.Count(`SELECT count(*) FROM sendonce.entry WHERE version > 1`), "waiting notices were written")
	require.Less(t, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice' AND attempted_at IS NOT NULL`), backlog/5,
		"the backlog was snoozed round")

	s.Sim.SetFaults(nil)
	s.Sim.SetReadHook(nil)
	s.awaitAllSent(backlog - lost)
	s.awaitCount(notice.NotSent, lost)
	s.Until("the hold is gone", func() bool { return len(s.Status().Holds) == 0 })
}

func TestProbesTryADifferentNoticeEachTime(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_CONCURRENCY": "5", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	s.Sim.SetFaults(simulator.Always(simulator.Unauthorized()))
	notices := servicetest.Notices(0, 50)
	s.Offer(notices...)
	s.awaitHold()
	opened := s.Sim.PostCount()
	require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return s.Sim.PostCount() >= opened+2 }))
	for _, n := range notices {
		require.LessOrEqual(t, len(s.Sim.Posts(n.To)), 1)
	}

	s.Sim.SetFaults(nil)
	s.awaitAllSent(len(notices))
}

func TestWrongCredentialsCostNoNotice(t *testing.T) {
	const backlog = 60
	s := start(t, options{Env: env{"TWILIO_AUTH_TOKEN": "0123456789abcdef0123456789abcdef", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	s.Offer(servicetest.Notices(0, backlog)...)
	s.awaitHold()
	require.Contains(t, s.Status().Holds[0].Cause, "20003")
	s.Stop()
	require.EqualValues(t, backlog, s.Status().Counts[notice.Pending])

	s.Options.Env["TWILIO_AUTH_TOKEN"] = simulator.AuthToken
	s.Start()
	s.awaitAllSent(backlog)
	require.Equal(t, backlog, s.Sim.MessageCount())
}

func TestAGatewayThatAlwaysAnswersTooLateStillDrainsTheBacklog(t *testing.T) {
	const backlog = 80
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_CONCURRENCY": "20", "SENDONCE_ATTEMPT_TIMEOUT": "2s"}})
	s.Sim.SetFaults(simulator.Always(simulator.Slow(time.Minute)))
	s.Offer(servicetest.Notices(0, backlog)...)

	s.awaitAllSent(backlog)
	require.Equal(t, backlog, s.Sim.MessageCount())
}

func TestALateLookupOfAnyFailedPostClosesTheBreaker(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_CONCURRENCY": "5", "SENDONCE_SETTLE": "30m"}})
	s.Sim.SetListHidden(true)
	s.Sim.SetFaults(simulator.Always(simulator.Vanish()))
	s.Sim.Script(first.To, simulator.Reset(true))
	s.Offer(servicetest.Notices(0, 50)...)
	s.awaitHold()
	s.Await(first.ID, notice.Unconfirmed)

	s.Sim.SetListHidden(false)
	s.Until("the breaker closes", func() bool { return s.Logs.FilterMessageSnippet("breaker is closed").Len() > 0 })
}

func TestHoldsOfSingleMessagesNeverOpenTheBreaker(t *testing.T) {
	s := start(t, options{Wrap: aroundSend(func(sendFunc) sendFunc {
		return func(context.Context, gateway.Message, *gateway.Doubt) (gateway.Receipt, error) {
			return gateway.Receipt{}, &gateway.Error{Class: gateway.Held, Detail: "a stored refusal", OneMessage: true, RetryAfter: time.Hour}
		}
	})})
	s.Offer(servicetest.Notices(0, 150)...)

	s.Until("each was tried", func() bool { return s.Count(`SELECT count(*) FROM sendonce.entry WHERE reason = 'held'`) == 150 })
	require.Empty(t, s.Logs.FilterMessageSnippet("breaker").All())
}

func TestRefusedNumbersNeverOpenTheBreaker(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	s.Sim.SetFaults(simulator.Always(simulator.Refuse(21408)))
	s.Offer(servicetest.Notices(0, 30)...)

	s.awaitCount(notice.NotSent, 30)
	require.Empty(t, s.Logs.FilterMessageSnippet("breaker").All())
}

func TestAStopFinishesWhatIsInFlightAndLeavesNoDoubt(t *testing.T) {
	s := start(t, options{
		Env:       env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_CONCURRENCY": "10", "SENDONCE_ATTEMPT_TIMEOUT": "20s"},
		Simulator: simulator.Options{Latency: 500 * time.Millisecond},
	})
	s.Offer(servicetest.Notices(0, 100)...)
	s.AwaitPosts(first.To, 1)
	s.Stop()

	counts := s.Status().Counts
	require.Zero(t, counts[notice.Sending]+counts[notice.Unconfirmed])
	require.EqualValues(t, s.Sim.MessageCount(), counts[notice.Accepted])
	require.Positive(t, counts[notice.Pending])
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE state = 'running'`))
}

func TestReplicasShareASpoiledBacklog(t *testing.T) {
	const backlog = 300
	s := start(t, options{Env: env{"SENDONCE_SETTLE": "30m", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	s.AddReplica()
	s.AddReplica()
	s.Sim.Spoil(1, 8, simulator.CutReply(true), simulator.Reset(true), simulator.BadGateway(true), simulator.Redirect(), simulator.Throttle())
	s.Offer(servicetest.Notices(0, backlog)...)

	s.awaitAllSent(backlog)
	require.Equal(t, backlog, s.Sim.MessageCount())
}
