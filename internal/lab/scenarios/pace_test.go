package scenarios_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func withSlots(concurrency string) env {
	return patient(env{"SENDONCE_CONCURRENCY": concurrency, "SENDONCE_SETTLE": "30m"})
}

func (s *shop) logged(snippet string) int { return s.Logs.FilterMessageSnippet(snippet).Len() }

func TestAnOutageSoonAfterAnotherCostsFewNotices(t *testing.T) {
	const concurrency, ramped = 40, 5
	settings := withSlots(fmt.Sprint(concurrency))
	settings["SENDONCE_ATTEMPT_TIMEOUT"] = "2s"
	s := start(t, options{Env: settings})
	// The gateway hangs, takes ten posts, and hangs again.
	var back atomic.Bool
	var sinceBack atomic.Int64
	s.Sim.SetFaults(func(simulator.Request) simulator.Fault {
		if back.Load() && sinceBack.Add(1) <= 10 {
			return simulator.Normal()
		}
		return simulator.Vanish()
	})
	s.failReads(503)
	s.Offer(servicetest.Notices(0, 200)...)
	s.awaitHold()
	back.Store(true)
	s.Sim.SetReadHook(nil)

	require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return sinceBack.Load() > 10 }))
	s.failReads(503)
	s.Until("the breaker opens again", func() bool { return s.logged("breaker is open") >= 2 })
	// On a slow machine the slots may have doubled once.
	require.LessOrEqual(t, sinceBack.Load()-10, int64(2*ramped))
}

func TestASpeedLimitSlowsSendingAndNeverOpensTheBreaker(t *testing.T) {
	const backlog = 200
	for name, limit := range map[string]func(*simulator.Simulator){
		"posts a second": func(sim *simulator.Simulator) { sim.SetRateLimit(30) },
		"posts at once": func(sim *simulator.Simulator) {
			slots := make(chan struct{}, 8)
			sim.SetFaults(func(simulator.Request) simulator.Fault {
				select {
				case slots <- struct{}{}:
					time.Sleep(200 * time.Millisecond) // The gateway's work.
					<-slots
					return simulator.Normal()
				default:
					return simulator.Throttle()
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: withSlots("100")})
			limit(s.Sim)
			s.Offer(servicetest.Notices(0, backlog)...)

			s.awaitAllSent(backlog)
			require.Equal(t, backlog, s.Sim.MessageCount())
			require.Less(t, s.Sim.PostCount(), 2*backlog)
			require.Zero(t, s.logged("breaker")+s.logged("sending is held"))
		})
	}
}

func TestAGatewayThatOnlyRefusesIsReportedAsHolding(t *testing.T) {
	const backlog = 30
	s := start(t, options{Env: withSlots("10")})
	s.Sim.SetFaults(simulator.Always(simulator.ThrottleFor(2 * time.Second)))
	s.Offer(servicetest.Notices(0, backlog)...)
	s.awaitHold()
	require.Contains(t, s.Status().Holds[0].Cause, "20429")
	require.Less(t, s.Sim.PostCount(), backlog, "the process did not wait as it was asked")

	s.Sim.SetFaults(nil)
	s.awaitAllSent(backlog)
	s.Until("the hold is gone", func() bool { return len(s.Status().Holds) == 0 })
}

func TestAQueueOverflowThatAnotherReplicaHearsOfSlowsSending(t *testing.T) {
	const backlog = 400
	s := start(t, options{Env: withSlots("10"), Simulator: simulator.Options{Latency: 200 * time.Millisecond}})
	s.Options.NoWork = true
	s.Sim.SetCallbackProxy(s.AddReplica())
	s.Sim.SetFaults(simulator.Always(simulator.Fault{FinalStatus: "failed", ErrorCode: simulator.CodeQueueOverflow}))
	s.Offer(servicetest.Notices(0, backlog)...)

	s.Until("sending slows", func() bool { return s.logged("speed limit") > 0 })
	s.AwaitPasses(2)
	before := s.Sim.PostCount()
	s.AwaitPasses(3)
	// Unslowed, three passes see 150 posts.
	require.Less(t, s.Sim.PostCount()-before, 50)
	require.Less(t, s.Sim.PostCount(), backlog)
	require.Empty(t, s.Status().Holds)
}

func TestASendersFaultByCallbackHoldsItsCountryAndNoOther(t *testing.T) {
	const american, canadian = 300, 20
	s := start(t, options{Env: withSlots("5"), Simulator: simulator.Options{Latency: 200 * time.Millisecond}})
	s.Sim.SetFaults(func(post simulator.Request) simulator.Fault {
		if strings.HasPrefix(post.To, "+1202") {
			return simulator.Undelivered(30034)
		}
		return simulator.Normal()
	})
	notices := servicetest.Notices(0, american+canadian)
	for i := american; i < len(notices); i++ {
		notices[i].To = strings.Replace(notices[i].To, "+1202", "+1416", 1)
	}
	s.Offer(notices...)
	s.awaitHold()
	require.Regexp(t, "US.*30034", s.Status().Holds[0].Cause)

	// The Canadians stand behind all the others, and share their calling code.
	s.awaitCount(notice.Delivered, canadian)
	s.AwaitPasses(1)
	failed := s.Status().Counts[notice.Undelivered]
	require.Less(t, failed, int64(american/2))
	s.Until("a probe is accepted, and fails", func() bool { return s.Status().Counts[notice.Undelivered] > failed })
	s.AwaitPasses(1)
	require.Len(t, s.Status().Holds, 1)
	require.Less(t, s.Status().Counts[notice.Undelivered], failed+5)

	s.Sim.SetFaults(nil)
	s.Until("the hold is gone", func() bool { return len(s.Status().Holds) == 0 })
	s.awaitCount(notice.Pending, 0)
	require.Less(t, s.Status().Counts[notice.Undelivered], failed+5)
}
