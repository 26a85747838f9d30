package scenarios_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// leaveAllUnconfirmed posts the notices, or not, and loses the answers. The service must not have started.
func (s *shop) leaveAllUnconfirmed(posted bool, notices ...notice.Notice) {
	s.Offer(notices...)
	for _, n := range notices {
		s.LeaveInDoubt(n, posted, &gateway.Error{Class: gateway.Unexpected})
	}
}

func TestManyNoticesInDoubtAreMatchedByThePage(t *testing.T) {
	const count = 60
	t.Parallel()
	for name := range protocols {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, options{Env: withoutCallbacks(name), Simulator: simulator.Options{MaxPageSize: 25}})
			notices := servicetest.Notices(0, count)
			s.leaveAllUnconfirmed(true, notices...)
			reads := s.countOutcomeReads(nil)
			s.Start()
			s.awaitAllSent(count)
			require.LessOrEqual(t, reads.Load(), int64(count/5))
			for _, n := range notices {
				texts := s.Sim.Texts(n.To)
				require.Len(t, texts, 1)
				require.Equal(t, texts[0].ID, s.Get(n.ID).MessageID)
			}
		})
	}
}

func TestAPageMatchesNothingThatALookupWouldNot(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "1h"}})
	vanished := servicetest.Notices(100, 4)
	otherSender, otherParcel, tooOld, owned := vanished[0], &vanished[1], vanished[2], vanished[3]
	otherParcel.Text += " https://shop.example/t/2"

	twin := owned
	twin.ID = "twin"
	s.Start()
	s.Offer(twin)
	s.AwaitSent(twin.ID)
	s.Stop()
	s.leaveAllUnconfirmed(false, vanished...)
	s.Sim.Inject(simulator.Message{To: otherSender.To, Body: otherSender.Text, From: "+13035550199"})
	s.Sim.Inject(simulator.Message{To: otherParcel.To, Body: strings.Replace(otherParcel.Text, "/t/2", "/t/1", 1)})
	s.Sim.Inject(simulator.Message{To: tooOld.To, Body: tooOld.Text, CreatedAt: time.Now().Add(-6 * time.Minute)})
	s.leaveAllUnconfirmed(true, servicetest.Notices(0, 50)...)

	s.Start()
	s.awaitAllSent(51)
	s.AwaitPasses(2)
	for _, n := range vanished {
		require.Equal(t, notice.Unconfirmed, s.Get(n.ID).State, n.ID)
	}
}

func TestAMatchLiftsTheOptOutThatItsRouteHadReported(t *testing.T) {
	s := start(t, options{Env: withoutCallbacks("twilio")})
	s.Sim.Script(first.To, simulator.Refuse(21610))
	s.Offer(first)
	s.Await(first.ID, notice.NotSent)
	s.Stop()
	require.Len(t, s.optOuts(first.To), 1)

	later := servicetest.Notice(1)
	later.To = first.To
	s.leaveAllUnconfirmed(true, later)
	s.Start()
	s.Until("the match lifts it", func() bool { return len(s.optOuts(first.To)) == 0 })
	require.Len(t, s.Sim.Texts(first.To), 1)
}
