package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

func (s *shop) awaitAwaiting(id string, awaiting lifecycle.Awaiting) {
	s.t.Helper()
	s.Until(id+" awaits "+string(awaiting), func() bool { return s.Get(id).Entry.Awaiting == awaiting })
}

func TestAnotherSendersOrParcelsMessageIsNotAdopted(t *testing.T) {
	t.Parallel()
	parcel := notice.Notice{ID: "parcel", To: first.To, Text: "Your parcel has shipped: https://shop.example/t/2"}
	for name, other := range map[string]simulator.Message{
		"another sender":       {From: simulator.OtherFrom, Body: parcel.Text},
		"an earlier parcel":    {Body: "Your parcel has shipped: https://shop.example/t/1", CreatedAt: time.Now().Add(-time.Minute)},
		"plainly another text": {Body: "812244 is the code for signing in"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: noCallbacks})
			other.To = parcel.To
			s.Sim.Inject(other)
			s.Sim.Script(parcel.To, simulator.ServerError(false))
			s.Offer(parcel)
			s.Await(parcel.ID, notice.Unconfirmed)
			s.sendControl(parcel.ID)
			require.Equal(t, notice.Absent, s.Await(parcel.ID, notice.NotSent, notice.Accepted, notice.Delivered).Reason)
		})
	}
}

func TestATextThatIsLoggedUnderAnotherFormOfItsNumberIsFound(t *testing.T) {
	s := start(t, options{Env: noCallbacks, Unverified: true})
	s.Sim.SetRewriteNumbers(true)
	argentine := notice.Notice{ID: "ar-1", To: "+54 11 5555 0142", Text: "Tu pedido va en camino."}
	s.Sim.SetFaults(simulator.Always(simulator.Reset(true)))
	s.Offer(argentine)
	require.Equal(t, s.AwaitSent(argentine.ID).MessageID, s.Sim.Texts("+5491155550142")[0].ID)
}

func TestAPurgedLogNeverMakesAbsent(t *testing.T) {
	s := start(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "8s"})})
	witness := servicetest.Notice(1)
	s.Offer(witness)
	s.AwaitSent(witness.ID)
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.Reset(true))
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)
	s.Sim.Purge(0)
	s.Sim.SetListHidden(false)

	s.awaitAwaiting(first.ID, lifecycle.AwaitPurged)
	_, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), false)
	requireObjection(t, err, "may have been deleted")
	s.requireTexts(first.To, 1)
}

func TestAnotherAppsMessageIsAControl(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.ServerError(false))
	s.Offer(first)
	s.awaitAwaiting(first.ID, lifecycle.AwaitControl)

	s.Sim.Inject(simulator.Message{To: servicetest.Phone(7), From: simulator.OtherFrom, Body: "812244 is the code for signing in"})
	require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)
}

func TestOneCanaryIsTheControlForManyAndIsNoNotice(t *testing.T) {
	t.Parallel()
	for _, gateway := range []string{"twilio", "bird"} {
		t.Run(gateway, func(t *testing.T) {
			s := newShop(t, options{Env: env{"SENDONCE_GATEWAY": gateway, "SENDONCE_CANARY_TO": canary, "SENDONCE_ATTEMPT_TIMEOUT": "10s"}})
			for _, n := range servicetest.Notices(0, 20) {
				s.leaveUnconfirmed(n, false)
			}
			s.Exec(`UPDATE lab.entry SET key_void = true, last_post_at = last_post_at - interval '2 seconds'`)
			s.Start()
			s.AddReplica()

			s.awaitCount(notice.NotSent, 20)
			s.requireTexts(canary, 1)
			require.Equal(t, 20, s.Count(`SELECT count(*) FROM sendonce.notice`))
		})
	}
}

func TestACanaryThatFailsIsSentAtMostTwiceInASettleTime(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_CANARY_TO": canary, "SENDONCE_SETTLE": "30m"}})
	s.Sim.SetRefusal(canary, simulator.Refuse(simulator.CodeInvalidNumber))
	s.leaveUnconfirmed(first, false)
	s.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '1 hour', last_post_at = now() - interval '1 hour'`)
	s.Start()

	s.awaitDetail(first.ID, "the canary keeps failing")
	s.Exec(`UPDATE sendonce.canary SET posted_at = posted_at - interval '10 minutes'`)
	s.AwaitPasses(5)
	require.Len(t, s.Sim.Posts(canary), 2)
	require.Equal(t, lifecycle.AwaitControl, s.Get(first.ID).Entry.Awaiting)
}

func TestAMatchGoesToTheTwinWhosePostIsNearest(t *testing.T) {
	t.Parallel()
	for name, firstWasSent := range map[string]bool{"the resend's own message": false, "the first one's, listed late": true} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "30m"}, Unverified: true})
			s.leaveUnconfirmed(first, false)
			s.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '1 hour', last_post_at = now() - interval '1 hour'`)
			_, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), false)
			require.NoError(t, err)
			// Close enough for the resend's lookup to reach back to it.
			s.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '2 minutes', last_post_at = now() - interval '2 minutes'`)
			owner := "shipped-0~2"
			if firstWasSent {
				owner = first.ID
				s.Sim.Inject(simulator.Message{To: first.To, Body: first.Text, CreatedAt: time.Now().Add(-2 * time.Minute)})
			}
			s.Sim.Script(first.To, simulator.Reset(!firstWasSent))
			_, _, err = s.Actions().Resend(t.Context(), ask(first.ID), operator.Correction{})
			require.NoError(t, err)
			s.Start()

			require.Equal(t, s.AwaitSent(owner).MessageID, s.Sim.Messages()[0].ID)
			s.AwaitPasses(2)
			require.Equal(t, 1, s.Count(`SELECT count(message_id) FROM sendonce.entry`))
		})
	}
}

func TestANumberWhoseHistoryOutlastsOneLookupTimeoutStillCloses(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_ATTEMPT_TIMEOUT": "600ms", "SENDONCE_CANARY_TO": canary}, Simulator: simulator.Options{MaxPageSize: 10}})
	s.Sim.InjectHistory(100, time.Minute, simulator.Message{To: first.To, Body: "An old text", CreatedAt: time.Now().Add(-24 * time.Hour)})
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Delay: 400 * time.Millisecond} })
	s.leaveUnconfirmed(first, false)
	s.Start()
	require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)
}
