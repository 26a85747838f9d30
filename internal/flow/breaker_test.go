package flow_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

func TestFiveFailuresInARowOpenTheBreaker(t *testing.T) {
	r := newRig(t, 100)
	r.post(4, noAnswer)
	r.post(1, nil)
	r.post(4, noAnswer)
	r.post(1, &gateway.Error{Class: gateway.Rejected})
	r.post(1, noAnswer)
	require.Nil(t, r.start())

	repost, _ := r.Start(r.now, false)
	require.NotNil(t, repost, "a notice in doubt has nothing to lose")
	require.Empty(t, r.state().Hold, "a lookup may yet find them")
	r.awaitRead()
	require.Equal(t, flow.State{Open: true, Hold: "no answer", Slots: 100}, r.state())
}

func TestWhatConcernsOneMessageNeverOpensTheBreaker(t *testing.T) {
	r := newRig(t, 10)
	r.post(50, &gateway.Error{Class: gateway.Rejected})
	r.post(50, &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, OneMessage: true})
	for i := range 500 {
		r.End(r.now, r.start(), flow.Result{NoticeID: strconv.Itoa(i), To: "one phone", InDoubt: true, Failure: noAnswer})
	}
	require.Len(t, r.fill(), 9)
	require.Zero(t, r.state().Limit)
	require.Less(t, len(r.Awaited(r.now)), 150, "memory must stay bounded")
}

func TestPostsAreJudgedInTheOrderInWhichTheyBegan(t *testing.T) {
	t.Run("a reply from before the outage does not end it", func(t *testing.T) {
		r := newRig(t, 100)
		early := r.start()
		r.post(5, noAnswer)
		r.end(nil, early)
		require.Nil(t, r.start())
	})
	t.Run("timeouts at the end of a burst are no run", func(t *testing.T) {
		r := newRig(t, 20)
		posts := r.fill()
		r.end(nil, posts[6:]...)
		r.end(noAnswer, posts[:6]...)
		require.NotNil(t, r.start())
	})
	t.Run("quick errors among slow replies are no run", func(t *testing.T) {
		r := newRig(t, 100)
		for range 10 {
			r.start()
			r.post(1, noAnswer)
		}
		require.NotNil(t, r.start())
	})
}

func TestProbesBackOff(t *testing.T) {
	r := newRig(t, 100)
	r.post(5, noAnswer)
	for _, want := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		require.Equal(t, want*time.Second, r.probe(noAnswer))
	}
	r.awaitRead()
	for _, want := range []time.Duration{2, 4, 4} {
		r.EndRead(r.now, &gateway.Error{Class: gateway.Held, Detail: "no connection"})
		require.Nil(t, r.start())
		require.Equal(t, want*time.Second, r.awaitRead())
	}
	require.Equal(t, "no connection", r.state().Hold)
}

func TestAProbeThatProvesNothingIsFollowedByAnother(t *testing.T) {
	r := newRig(t, 100)
	r.post(5, noAnswer)
	r.awaitRead()
	r.EndRead(r.now, nil)
	r.End(r.now, r.start(), flow.Result{})
	r.post(1, &gateway.Error{Class: gateway.Rejected})
	r.post(1, tooMany)

	r.pass(time.Second)
	require.Empty(t, r.state().Hold, "no notice waits, so none is held")
	r.post(1, nil)
	require.False(t, r.state().Open)
}

func TestALateReceiptClosesTheBreakerAndFreesOneSlot(t *testing.T) {
	r := newRig(t, 10)
	last := r.end(noAnswer, r.fill()...)
	require.Len(t, r.Awaited(r.now), 10)
	r.Found(r.now, "another process's")
	require.Nil(t, r.start())

	r.Found(r.now, last)
	r.end(noAnswer, r.fill()...)
	require.Equal(t, 11, r.notices)

	r.probe(noAnswer)
	r.Found(r.now, strconv.Itoa(r.notices))
	require.Len(t, r.fill(), 1, "a probe's late receipt counts too")
}

func TestSlotsReturnGradually(t *testing.T) {
	r := newRig(t, 100)
	r.outage()
	require.Equal(t, 12, r.state().Slots)
	for _, want := range []int{24, 48, 96, 100} {
		require.Equal(t, want, r.slotsAfter(3*time.Second))
	}
}

func TestTimeAloneFreesNoSlot(t *testing.T) {
	r := newRig(t, 100)
	r.outage()
	r.pass(time.Minute)
	require.Len(t, r.fill(), 12)
}

func TestRecentOpeningsAreRemembered(t *testing.T) {
	r := newRig(t, 100)
	r.outage()
	r.slotsAfter(8 * time.Second)
	r.outage()
	require.Equal(t, 12, r.slotsAfter(16*time.Second))
	require.Equal(t, 24, r.slotsAfter(3*time.Second))

	r.slotsAfter(time.Minute)
	r.outage()
	require.Equal(t, 24, r.slotsAfter(3*time.Second), "the flap is forgotten")
}
