package scenarios_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

// leaveUnconfirmed offers a notice whose post got no answer, and waits out the settle time. No service need run.
func (s *shop) leaveUnconfirmed(n notice.Notice, posted bool) {
	s.t.Helper()
	s.Offer(n)
	s.LeaveInDoubt(n, posted, &gateway.Error{Class: gateway.Unknown, Detail: "it timed out"})
	s.Exec(`UPDATE lab.entry SET first_post_at = first_post_at - interval '3 seconds', last_post_at = last_post_at - interval '3 seconds'
		WHERE id = '` + n.ID + `'`)
}

func requireObjection(t *testing.T, err error, part string) {
	t.Helper()
	var objection operator.Objection
	require.ErrorAs(t, err, &objection)
	requireRefused(t, err, part)
}

func TestResolvingAsAbsentRefusesALogThatCannotTellUnlessForced(t *testing.T) {
	t.Parallel()
	for objection, spoil := range map[string]func(*shop){
		"could not be read":       func(s *shop) { s.failReads(http.StatusInternalServerError) },
		"may have gone out":       func(s *shop) { s.Sim.Inject(simulator.Message{To: first.To, Body: "Your order 0 has left."}) },
		"another gateway account": func(s *shop) { s.Options.Env["SENDONCE_GATEWAY"] = "bird" },
	} {
		t.Run(objection, func(t *testing.T) {
			s := newShop(t, options{Env: noCallbacks})
			s.leaveUnconfirmed(first, false)
			spoil(s)

			_, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), false)
			requireObjection(t, err, objection)
			require.Equal(t, notice.Unconfirmed, s.Get(first.ID).State)

			record, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), true)
			require.NoError(t, err)
			require.Equal(t, notice.Absent, record.Reason)
			require.Contains(t, record.History[len(record.History)-1].Note, "forced")
		})
	}
}

func TestResolvingAsSentHoldsTheMessageAgainstTheNotice(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks, Unverified: true})
	parcel := notice.Notice{ID: "mx-1", To: "+525555550100", Text: "Tu pedido va en camino: https://shop.example/t/1"}
	s.leaveUnconfirmed(parcel, false)
	for objection, message := range map[string]simulator.Message{
		"another number": {To: "+525555550101", Body: parcel.Text},
		"another text":   {To: parcel.To, Body: "Tu pedido va en camino: https://shop.example/t/2"},
		"another sender": {To: parcel.To, Body: parcel.Text, From: simulator.OtherFrom},
	} {
		_, err := s.Actions().ResolveSent(t.Context(), ask(parcel.ID), s.Sim.Inject(message).ID, false)
		requireObjection(t, err, objection)
	}
	rewritten := s.Sim.Inject(simulator.Message{To: simulator.OtherForm(parcel.To), Body: parcel.Text})
	s.failReads(http.StatusInternalServerError)
	_, err := s.Actions().ResolveSent(t.Context(), ask(parcel.ID), rewritten.ID, false)
	requireObjection(t, err, "could not be read")

	s.Sim.SetReadHook(nil)
	record, err := s.Actions().ResolveSent(t.Context(), ask(parcel.ID), rewritten.ID, false)
	require.NoError(t, err)
	require.Equal(t, rewritten.ID, record.MessageID)
}

func TestAStopInDoubtSurvivesAsTheReasonAndIsNeverResent(t *testing.T) {
	s := newShop(t, options{Env: mending(nil)})
	canceled, inRiverUI, expired := servicetest.Notice(0), servicetest.Notice(1), servicetest.Notice(2)
	for _, n := range []notice.Notice{canceled, inRiverUI, expired} {
		s.leaveUnconfirmed(n, false)
	}
	_, err := s.Actions().Cancel(t.Context(), ask(canceled.ID))
	require.NoError(t, err)
	_, err = s.riverUI().JobCancel(t.Context(), s.Get(inRiverUI.ID).JobID)
	require.NoError(t, err)
	s.Exec(`UPDATE lab.entry SET expires_at = now() WHERE id = '` + expired.ID + `'`)
	s.Start()

	for id, reason := range map[string]notice.Reason{canceled.ID: notice.Canceled, inRiverUI.ID: notice.Canceled, expired.ID: notice.Expired} {
		record := s.Await(id, notice.NotSent)
		require.Equal(t, reason, record.Reason)
		require.Empty(t, record.ResentAs)
	}
	s.requireTexts(canceled.To, 0)
}
