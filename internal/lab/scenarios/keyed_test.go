package scenarios_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestOnAKeyedGatewayALostReplyThatIsNotYetListedIsTwoPostsWithOneKey(t *testing.T) {
	s := start(t, options{Env: onBird})
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.LoseReply())
	s.Offer(first)

	require.Equal(t, 2, s.AwaitSent(first.ID).Attempts)
	s.requireTexts(first.To, 1)
	posts := s.Sim.Posts(first.To)
	require.Len(t, posts, 2)
	require.NotEmpty(t, posts[0].Key)
	require.Equal(t, posts[0].Key, posts[1].Key)
}

func TestOnBirdATextWhoseAnswerATimeoutHidIsFoundAndNotPostedAgain(t *testing.T) {
	t.Parallel()
	for _, fault := range []simulator.Fault{simulator.HiddenServerError(), simulator.HungUp(true)} {
		t.Run(fault.Name, func(t *testing.T) {
			s := start(t, options{Env: onBird})
			s.Sim.Script(first.To, fault)
			s.Offer(first)

			s.AwaitSent(first.ID)
			s.requireTexts(first.To, 1)
			require.Len(t, s.Sim.Posts(first.To), 1)
		})
	}
}

func TestOnBirdNothingIsPostedAgainWhileTheLogCannotBeRead(t *testing.T) {
	s := start(t, options{Env: onBird})
	s.failReads(http.StatusInternalServerError)
	s.Sim.Script(first.To, simulator.HiddenServerError())
	s.Offer(first)
	require.Equal(t, notice.Unconfirmed, s.Await(first.ID, notice.Unconfirmed, notice.Accepted).State)

	s.Sim.SetReadHook(nil)
	s.AwaitSent(first.ID)
	s.requireTexts(first.To, 1)
}

func TestOnBirdAStoredHangUpIsReplayedOnceAndThenProvedAbsent(t *testing.T) {
	s := start(t, options{Env: mending(onBird)})
	s.Sim.Script(first.To, simulator.HungUp(false))
	s.Offer(first)

	require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)
	s.AwaitSent(first.ID + "~2")
	s.requireTexts(first.To, 1)
	require.Len(t, s.Sim.Posts(first.To), 3, "the post, its one repeat, and the resend")
}

func TestOnAKeyedGatewayVanishedRequestsGetANewRound(t *testing.T) {
	s := start(t, options{Env: onBird})
	s.Sim.Script(first.To, simulator.Reset(false), simulator.Reset(false), simulator.Reset(false), simulator.Reset(false))
	s.Offer(first)

	record := s.Await(first.ID, notice.Delivered)
	require.Contains(t, states(record), notice.Unconfirmed)
	require.Equal(t, 5, record.Attempts)
	s.requireTexts(first.To, 1)
}

func TestAfterAnAnswerThatTheKeyDoesNotCoverNothingIsPosted(t *testing.T) {
	s := start(t, options{Env: onBird})
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.ServerError(true))
	s.Offer(first)
	s.requireStaysUnconfirmed(first.ID)

	s.Sim.SetListHidden(false)
	s.AwaitSent(first.ID)
	require.Len(t, s.Sim.Posts(first.To), 1)
}

func TestANoticeInDoubtIsNotPostedOnceItsKeyMayExpire(t *testing.T) {
	s := newShop(t, options{Env: onBird})
	s.Sim.SetListHidden(true)
	s.Offer(first)
	s.dieMidCall(first, true)
	s.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '170 minutes', attempt = NULL`)
	s.addJobs(first.ID, 1)
	s.Sim.ExpireKeys()
	s.Start()

	s.requireStaysUnconfirmed(first.ID)
	require.Len(t, s.Sim.Posts(first.To), 1)
}

func TestOnAKeyedGatewayAStopWhileInDoubtForbidsFurtherPosts(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*shop){
		"cancel": func(s *shop) {
			record, err := s.Actions().Cancel(s.t.Context(), ask(first.ID))
			require.NoError(s.t, err)
			require.Equal(s.t, notice.Unconfirmed, record.State)
		},
		"cancel in River UI": func(s *shop) {
			_, err := s.riverUI().JobCancel(s.t.Context(), s.Get(first.ID).JobID)
			require.NoError(s.t, err)
		},
		"expiry": func(s *shop) { s.Exec(`UPDATE lab.entry SET expires_at = now(), version = version + 1`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: env{"SENDONCE_GATEWAY": "bird", "SENDONCE_ATTEMPT_TIMEOUT": "5s"}})
			reply := make(chan struct{})
			s.Sim.Script(first.To, simulator.Reset(false).And(simulator.Fault{ReplyGate: reply}))
			s.Offer(first)
			s.AwaitPosts(first.To, 1)
			stop(s)
			close(reply)

			s.Until("the stop is stored", func() bool { return s.Get(first.ID).Reason != "" })
			stopped := s.Get(first.ID)
			require.Equal(t, notice.Unconfirmed, stopped.State)
			s.sendControl(first.ID)
			require.Equal(t, stopped.Reason, s.Await(first.ID, notice.NotSent).Reason)
			s.requireTexts(first.To, 0)
			require.Len(t, s.Sim.Posts(first.To), 1)
		})
	}
}

func TestARefusalOfARepeatClearsOnlyItsOwnAttempt(t *testing.T) {
	s := start(t, options{Env: onBird})
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.Vanish(), simulator.Refuse(simulator.CodeInvalidNumber))
	s.Offer(first)

	record := s.Await(first.ID, notice.Unconfirmed, notice.NotSent)
	require.Equal(t, notice.Unconfirmed, record.State)
	require.Equal(t, notice.Rejected, record.Reason)
}

func TestOnAKeyedGatewayAPauseHoldsRepeatsToo(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_GATEWAY": "bird", "SENDONCE_ATTEMPT_TIMEOUT": "1m"}})
	reply := make(chan struct{})
	s.Sim.Script(first.To, simulator.Reset(false).And(simulator.Fault{ReplyGate: reply}))
	s.Offer(first)
	s.AwaitPosts(first.To, 1)
	s.SetPaused(true)
	close(reply)

	s.awaitDetail(first.ID, "pause")
	require.Len(t, s.Sim.Posts(first.To), 1)
	s.SetPaused(false)
	s.AwaitSent(first.ID)
	s.requireTexts(first.To, 1)
}

func TestACountryThatBirdHasNotEnabledGoesByTheSpareAndStopsNoOther(t *testing.T) {
	s := newShop(t, options{})
	s.SetFile(fmt.Sprintf("routes:\n  main: {%s}\n  spare: {%s}\nbrands:\n  acme: {routes: [main, spare]}\n",
		s.FirstAccount().Bird(acmeMain), s.AddAccount().Twilio(acmeSpare)))
	s.Sim.SetRefusal("+44", simulator.RefuseBird(http.StatusUnprocessableEntity, "SMSDestinationNotEnabled"))
	british, home := branded("acme", 0, 30), branded("acme", 100, 5)
	for i := range british {
		british[i].To = fmt.Sprintf("+4477009001%02d", i)
	}
	s.Start()
	s.Offer(british...)
	for _, n := range british {
		s.AwaitPosts(n.To, 1)
	}
	s.Offer(home...)

	require.NotEqual(t, notice.NotSent, s.Await(british[0].ID, notice.Delivered, notice.NotSent).State)
	s.awaitAllSent(len(british) + len(home))
	s.requireOneTextEach(british, acmeSpare)
	s.requireOneTextEach(home, acmeMain)
}
