package scenarios_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func (s *shop) resend(id string, correction operator.Correction) readback.Record {
	s.t.Helper()
	resend, _, err := s.Actions().Resend(s.t.Context(), ask(id), correction)
	require.NoError(s.t, err)
	return resend
}

func (s *shop) answer(id string) explain.Answer {
	s.t.Helper()
	story, err := explain.Read(s.t.Context(), s.Ledger, id, installation.Rules{})
	require.NoError(s.t, err)
	return story.Tell(explain.Operator)
}

func TestAForcedAbsenceIsLookedUpAgainAndItsSecondTextPages(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks})
	s.leaveUnconfirmed(first, true)
	s.failReads(http.StatusInternalServerError)
	_, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), true)
	require.NoError(t, err)
	require.Contains(t, s.answer(first.ID).Next, "never proved")
	resend := s.resend(first.ID, operator.Correction{})
	require.Contains(t, resend.Next, "never proved")
	s.Start()
	s.AwaitSent(resend.ID)

	s.Sim.SetReadHook(nil)
	require.Equal(t, s.Sim.Texts(first.To)[0].ID, s.AwaitSent(first.ID).MessageID)
	require.Contains(t, s.alarms(alarm.Page), alarm.SecondText)
}

func TestAMailThatIsResolvedAsSentCancelsItsResendByText(t *testing.T) {
	s := startMail(t, options{})
	waiting, texted := emailOnly(0), emailOnly(1)
	s.box.Inject(mailbox.LoseReply(""))
	s.Offer(waiting, texted)
	for _, id := range []string{waiting.ID, texted.ID} {
		s.Await(id, notice.Unconfirmed)
		s.awaitSettled(id)
		_, err := s.Actions().ResolveAbsent(t.Context(), ask(id), false)
		require.NoError(t, err)
	}
	s.AwaitSent(s.resend(texted.ID, operator.Correction{To: servicetest.Phone(1)}).ID)
	s.SetPaused(true)
	resend := s.resend(waiting.ID, operator.Correction{To: first.To})

	for _, id := range []string{waiting.ID, texted.ID} {
		_, err := s.Actions().ResolveSent(t.Context(), ask(id), "queued-"+id, false)
		require.NoError(t, err)
	}
	require.Equal(t, notice.Canceled, s.Get(resend.ID).Reason)
	s.SetPaused(false)
	s.awaitJobsEnded()
	s.requireTexts(first.To, 0)
	s.requireMails(1, waiting, texted)
	require.Regexp(t, `^Your email left us .* whether it reached you\.$`, s.answer(resend.ID).ForCustomer)
	require.Empty(t, s.Status().Untold)
	require.Empty(t, append(s.alarms(alarm.Page), s.alarms(alarm.Warning)...), "a mail is no second text, and suspends nothing")
}

func TestACountryThatWeDoNotTextGetsAMail(t *testing.T) {
	abroad, unlistedAddress, unlistedNumber := withEmail(0), withEmail(1), withEmail(2)
	s := startMail(t, options{Env: env{
		"SENDONCE_COUNTRIES": "GB",
		"SENDONCE_ONLY_TO":   strings.Join([]string{abroad.To, abroad.Email, unlistedAddress.To, unlistedNumber.Email}, ","),
	}})
	s.Offer(abroad, unlistedAddress, unlistedNumber)

	require.Equal(t, abroad.ID+"~2", s.awaitReason(abroad.ID, notice.Blocked).ResentAs)
	require.Empty(t, s.awaitReason(unlistedNumber.ID, notice.Blocked).ResentAs)
	s.Await(abroad.ID+"~2", notice.Accepted)
	s.awaitReason(unlistedAddress.ID+"~2", notice.Blocked)
	s.requireMails(1, abroad)
	s.requireMails(0, unlistedAddress, unlistedNumber)
	require.Zero(t, s.Sim.MessageCount())
}

func TestAnAutomaticResendPrefersARouteThatHasNotDroppedIt(t *testing.T) {
	s := newShop(t, options{Env: patient(mending(env{"SENDONCE_AUTO_RESENDS": "2"}))})
	spare := s.twoBrands()
	full := simulator.Undelivered(simulator.CodeQueueOverflow)
	spared, droppedByBoth, alone := branded("acme", 0, 1)[0], branded("acme", 1, 1)[0], branded("bolt", 2, 1)[0]
	for _, n := range []notice.Notice{spared, droppedByBoth, alone} {
		s.Sim.Script(n.To, full)
	}
	spare.Script(droppedByBoth.To, full)
	s.Start()
	s.Offer(spared, droppedByBoth, alone)

	s.awaitCount(notice.Delivered, 3)
	for id, route := range map[string]string{spared.ID + "~2": "spare", droppedByBoth.ID + "~2": "spare", alone.ID + "~2": "bolt-main"} {
		require.Equal(t, route, s.Get(id).Route, id)
	}
	require.Equal(t, "main", s.Get(droppedByBoth.ID+"~3").Route)
	require.Len(t, spare.Received(spared.To), 1)
	require.Empty(t, s.Sim.Received(spared.To))
}

func TestAnOriginalThatFailsAfterItsResendWasCanceledCountsAsFailedAndCanBeResent(t *testing.T) {
	s := newShop(t, options{Env: mending(nil), Unverified: true})
	s.Sim.SetCallbacksOff(true)
	s.Sim.Script(first.To, simulator.StaySent().And(simulator.ListLate(servicetest.Patience*10)))
	s.leaveUnconfirmed(first, true)
	s.SetPaused(true)
	s.Sim.Inject(simulator.Message{To: canary, From: simulator.OtherFrom, Body: "812244 is the code for signing in"})
	s.Start()
	s.awaitCount(notice.Pending, 1)
	message := s.Sim.Texts(first.To)[0].ID
	s.callBack(message, "sent", 0)
	require.Equal(t, notice.Canceled, s.Get(first.ID+"~2").Reason)
	require.Empty(t, s.Status().Untold)

	s.callBack(message, "undelivered", 30003)
	require.Equal(t, []report.Group{{State: notice.Undelivered, Count: 1}}, s.Status().Untold)
	untold := readback.Filter{UntoldSince: s.Status().Now.Add(-report.Day)}
	for _, filter := range []readback.Filter{untold, {State: notice.Undelivered}, {Prefix: "shipped-"}} {
		for _, action := range []operator.Bulk{operator.BulkResend(operator.Correction{}), operator.BulkResendMissed()} {
			plan, err := s.Actions().Plan(t.Context(), action, filter)
			require.NoError(t, err)
			require.Len(t, plan.Steps, 1)
			require.Equal(t, first.ID, plan.Steps[0].ID)
		}
	}

	s.SetPaused(false)
	for _, id := range []string{first.ID, first.ID + "~2"} {
		require.Equal(t, first.ID+"~3", s.resend(id, operator.Correction{}).ID)
	}
	s.AwaitSent(first.ID + "~3")
	require.Equal(t, first.ID+"~3", s.resend(first.ID, operator.Correction{}).ID)
	s.requireTexts(first.To, 2)
	require.Empty(t, s.Status().Untold)
}
