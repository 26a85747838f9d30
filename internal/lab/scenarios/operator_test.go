package scenarios_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

func ask(id string) operator.Request { return operator.Request{ID: id, By: "operator"} }

func requireRefused(t *testing.T, err error, part string) {
	t.Helper()
	var refusal lifecycle.Refusal
	require.ErrorAs(t, err, &refusal)
	require.Contains(t, string(refusal), part)
}

func TestAResendIsOneNewNoticeHoweverOftenItIsAskedFor(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.Refuse(simulator.CodeOptedOut))
	s.Offer(first)
	s.Await(first.ID, notice.NotSent)

	var asks sync.WaitGroup
	var made atomic.Int32
	for range 8 {
		asks.Go(func() {
			resend, created, err := s.Actions().Resend(t.Context(), ask(first.ID), operator.Correction{})
			assert.NoError(t, err)
			assert.Equal(t, "shipped-0~2", resend.ID)
			if created {
				made.Add(1)
			}
		})
	}
	asks.Wait()
	require.EqualValues(t, 1, made.Load())
	require.Equal(t, first.ID, s.Await("shipped-0~2", notice.Delivered).ResendOf)
	s.requireTexts(first.To, 1)

	third, _, err := s.Actions().Resend(t.Context(), ask("shipped-0~2"), operator.Correction{})
	require.NoError(t, err)
	require.Equal(t, "shipped-0~3", third.ID)
}

func TestANoticeInDoubtCannotBeResentOrCalledAbsentEarly(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_SETTLE": "30m"}})
	s.Sim.Script(first.To, simulator.ServerError(false))
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)

	_, _, err := s.Actions().Resend(t.Context(), ask(first.ID), operator.Correction{})
	requireRefused(t, err, "twice")
	_, err = s.Actions().ResolveAbsent(t.Context(), ask(first.ID), false)
	requireRefused(t, err, "could still become a text")
	s.requireTexts(first.To, 0)
}

func TestResolvingAsAbsentLooksFirst(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks})
	sent, vanished := servicetest.Notice(0), servicetest.Notice(1)
	s.Offer(sent, vanished)
	s.dieMidCall(sent, true)
	s.dieMidCall(vanished, false)
	s.Exec(`UPDATE lab.entry SET state = 'unconfirmed', attempt = NULL, last_post_at = now() - interval '1 minute'`)

	record, err := s.Actions().ResolveAbsent(t.Context(), ask(sent.ID), false)
	require.NoError(t, err)
	require.Equal(t, s.Sim.Texts(sent.To)[0].ID, record.MessageID)

	record, err = s.Actions().ResolveAbsent(t.Context(), ask(vanished.ID), false)
	require.NoError(t, err)
	require.Equal(t, notice.Absent, record.Reason)
	last := record.History[len(record.History)-1]
	require.Equal(t, "operator", last.By)
	require.Contains(t, last.Note, "operator's word")
}

func TestResolvingWithAMessageIDChecksIt(t *testing.T) {
	s := start(t, options{Env: noCallbacks})
	s.Sim.SetListHidden(true)
	other := servicetest.Notice(1)
	other.To = first.To
	s.Offer(other, servicetest.Notice(2))
	s.awaitAllSent(2)
	s.Sim.Script(first.To, simulator.Reset(true))
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)

	for messageID, refusal := range map[string]string{
		"SM00000000000000000000000000000bad": "no message",
		s.Get(other.ID).MessageID:            "another notice",
		s.Sim.Inject(simulator.Message{To: servicetest.Phone(2), Body: first.Text}).ID: "another number",
	} {
		_, err := s.Actions().ResolveSent(t.Context(), ask(first.ID), messageID, false)
		requireRefused(t, err, refusal)
	}
	messageID := s.Sim.Texts(first.To)[1].ID
	record, err := s.Actions().ResolveSent(t.Context(), ask(first.ID), " "+messageID+"\n", false)
	require.NoError(t, err)
	require.Equal(t, messageID, record.MessageID)
}
