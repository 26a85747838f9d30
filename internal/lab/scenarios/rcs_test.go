package scenarios_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// byRCS runs the test on a messaging service that sends by RCS, both alone and with a From beside it.
func byRCS(t *testing.T, more env, test func(*testing.T, *shop)) {
	t.Parallel()
	for name, from := range map[string]string{"a service": "", "a service and a number": simulator.From} {
		t.Run(name, func(t *testing.T) {
			settings := env{"TWILIO_FROM": from, "TWILIO_MESSAGING_SERVICE_SID": simulator.MessagingServiceSID}
			maps.Copy(settings, more)
			s := newShop(t, options{Env: settings})
			s.Sim.SetRCS(true)
			test(t, s)
		})
	}
}

func TestATextThatWentByRCSIsFoundAndNotResent(t *testing.T) {
	byRCS(t, mending(noCallbacks), func(t *testing.T, s *shop) {
		s.Sim.Script(first.To, simulator.Reset(true))
		s.Start()
		s.Offer(first)
		s.AwaitPosts(first.To, 1)
		// The canary goes by SMS, so a lookup that is blind to RCS would pass its control.
		s.Sim.SetRCS(false)

		require.Equal(t, notice.Delivered, s.Await(first.ID, notice.Delivered, notice.NotSent).State)
		s.requireTexts(first.To, 1)
	})
}

func TestATextThatWentByRCSIsAControl(t *testing.T) {
	byRCS(t, nil, func(t *testing.T, s *shop) {
		s.Sim.Script(first.To, simulator.ServerError(false))
		s.Start()
		s.Offer(first)
		s.Await(first.ID, notice.Unconfirmed)
		s.sendControl(first.ID)
		require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)
	})
}

func TestTextsThatWentByRCSAreMatchedByThePage(t *testing.T) {
	const count = 60
	byRCS(t, noCallbacks, func(t *testing.T, s *shop) {
		s.leaveAllUnconfirmed(true, servicetest.Notices(0, count)...)
		reads := s.countOutcomeReads(nil)
		s.Start()
		s.awaitCount(notice.Delivered, count)
		require.Less(t, reads.Load(), int64(count/2))
	})
}

func TestAStopByRCSOptsOut(t *testing.T) {
	byRCS(t, nil, func(t *testing.T, s *shop) {
		s.Start()
		for n, lost := range []bool{false, true} {
			phone := servicetest.Phone(n)
			s.parcel(n, phone, "")
			require.Equal(t, simulator.RCSSender, s.inbound(simulator.Inbound{From: phone, Body: politeStop, Lost: lost}).To)
			s.Until("the phone has opted out", func() bool { return len(s.optOuts(phone)) > 0 })

			require.Equal(t, notice.OptedOut, s.parcel(10+n, phone, "").Reason)
			require.Len(t, s.Sim.Posts(phone), 1)
		}
	})
}

func TestABlockOnRCSIsLearntAsAnOptOut(t *testing.T) {
	byRCS(t, patient(nil), func(t *testing.T, s *shop) {
		s.Start()
		for n, fault := range []simulator.Fault{
			simulator.Refuse(simulator.CodeChannelBlocked), {FinalStatus: "failed", ErrorCode: simulator.CodeChannelBlocked},
		} {
			phone := servicetest.Phone(n)
			s.Sim.Script(phone, fault)
			require.Equal(t, notice.OptedOut, s.parcel(n, phone, "").Reason)
			s.Until("the opt-out is stored", func() bool { return len(s.optOuts(phone)) > 0 })
		}
	})
}
