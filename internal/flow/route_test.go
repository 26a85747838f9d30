package flow_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

// rig steps one route by hand.
type rig struct {
	*flow.Route
	t       *testing.T
	now     time.Time
	notices int
}

func newRig(t *testing.T, concurrency int) *rig {
	return &rig{Route: flow.NewRoute(concurrency, 0), t: t, now: epoch}
}

func (r *rig) pass(d time.Duration) { r.now = r.now.Add(d) }
func (r *rig) state() flow.State    { return r.State(r.now) }

// start waits for a post's turn. It returns nil if no wait would bring one.
func (r *rig) start() *flow.Post {
	for {
		post, due := r.Start(r.now, true)
		if due.IsZero() {
			return post
		}
		r.now = due
	}
}

// fill starts every post that may start.
func (r *rig) fill() (posts []*flow.Post) {
	for post := r.start(); post != nil; post = r.start() {
		posts = append(posts, post)
	}
	return posts
}

// end gives each post a notice of its own, and returns the last one's id.
func (r *rig) end(failure *gateway.Error, posts ...*flow.Post) (id string) {
	r.t.Helper()
	for _, post := range posts {
		require.NotNil(r.t, post)
		r.notices++
		id = strconv.Itoa(r.notices)
		r.End(r.now, post, flow.Result{NoticeID: id, To: id, Receipt: failure == nil, InDoubt: failure == noAnswer, Failure: failure})
	}
	return id
}

func (r *rig) post(count int, failure *gateway.Error) {
	r.t.Helper()
	for range count {
		r.end(failure, r.start())
	}
}

// awaitRead returns how long it took until the breaker asked for a read.
func (r *rig) awaitRead() time.Duration {
	r.t.Helper()
	began := r.now
	for !r.StartRead(r.now) {
		r.pass(100 * ms)
		require.Less(r.t, r.now.Sub(began), time.Minute)
	}
	return r.now.Sub(began)
}

func (r *rig) probe(failure *gateway.Error) time.Duration {
	r.t.Helper()
	waited := r.awaitRead()
	r.EndRead(r.now, nil)
	posts := r.fill()
	require.Len(r.t, posts, 1)
	r.end(failure, posts...)
	return waited
}

func (r *rig) outage() {
	r.t.Helper()
	r.post(5, noAnswer)
	r.probe(nil)
}

func (r *rig) slotsAfter(d time.Duration) int {
	r.pass(d)
	r.post(1, nil)
	return r.state().Slots
}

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

func TestTheConfiguredRateHolds(t *testing.T) {
	for _, rate := range []float64{0.5, 10, 2000} {
		r := &rig{Route: flow.NewRoute(100, rate), t: t, now: epoch}
		r.post(1+int(10*rate), nil)
		require.InDelta(t, 10, r.now.Sub(epoch).Seconds(), 0.05)
	}
}

func TestRetryAfterPausesEveryPost(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{7 * time.Second: 7 * time.Second, time.Hour: time.Minute} {
		r := newRig(t, 100)
		r.post(3, &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, RetryAfter: asked})
		for _, fresh := range []bool{true, false} {
			post, due := r.Start(r.now, fresh)
			require.Nil(t, post)
			require.Equal(t, want, due.Sub(r.now))
		}
	}
}

func TestNothingButRefusalsIsAHold(t *testing.T) {
	r := newRig(t, 100)
	r.post(8, tooMany)
	require.Empty(t, r.state().Hold)
	r.post(8, tooMany)
	require.Equal(t, flow.State{Hold: "too many requests", Slots: 100, Limit: 0.25}, r.state())

	r.pass(61 * time.Second)
	require.Equal(t, flow.State{Slots: 100}, r.state(), "nothing has been posted for a minute")
}

func TestOverflowsFromBeforeACutCutNoFurther(t *testing.T) {
	r := newRig(t, 100)
	r.post(100, nil)
	dropped := make([]time.Time, 50)
	for i := range dropped {
		dropped[i] = r.now
	}
	r.Overflowed(r.now, dropped[:2])
	require.Zero(t, r.state().Limit, "two are stray faults")
	r.Overflowed(r.now, dropped)
	require.InDelta(t, 40, r.state().Limit, 0.01)

	r.pass(time.Second)
	r.Overflowed(r.now, dropped)
	require.InDelta(t, 40, r.state().Limit, 0.01)
}

// messages returns count messages to different phones, newest first.
func (r *rig) messages(count int, senderFault string) (messages []flow.Message) {
	for i := range count {
		messages = append(messages, flow.Message{To: strconv.Itoa(i), AcceptedAt: r.now.Add(-time.Duration(i+1) * ms), SenderFault: senderFault})
	}
	return messages
}

func TestASendersFaultHoldsOneCountryUntilAProbeIsDelivered(t *testing.T) {
	r := newRig(t, 100)
	faults := r.messages(8, "suspended")
	_, suspect := r.SenderFailed(r.now, "US", faults[:4], 4)
	require.False(t, suspect)
	for unseen, oldest := range map[int]int{1: 4, 7: 6} {
		from, suspect := r.SenderFailed(r.now, "US", faults, unseen)
		require.True(t, suspect)
		require.Equal(t, faults[oldest].AcceptedAt, from)
	}
	r.JudgeCountry(r.now, "US", append(r.messages(8, ""), faults...))
	require.False(t, r.HoldsACountry(r.now), "half of them went through")

	r.JudgeCountry(r.now, "US", faults)
	require.Equal(t, "texts to US fail: suspended", r.state().Hold)
	require.Positive(t, r.CountryWait(r.now, "US", "a"))
	require.Zero(t, r.CountryWait(r.now, "CA", "b"))

	r.pass(time.Second)
	require.Zero(t, r.CountryWait(r.now, "US", "probe"))
	require.Zero(t, r.CountryWait(r.now, "US", "probe"), "a job asks again after a wait")
	r.post(1, nil)
	r.Delivered(r.now, "b")
	require.Positive(t, r.CountryWait(r.now, "US", "a"), "neither an acceptance nor another country's delivery is a recovery")
	require.Equal(t, []string{"probe"}, r.CountryProbes(r.now))

	r.Delivered(r.now, "probe")
	require.Zero(t, r.CountryWait(r.now, "US", "a"))
	_, suspect = r.SenderFailed(r.now, "US", faults, 1)
	require.False(t, suspect, "those faults are from before the recovery")
}

func TestACountrysHoldLapsesOnceItsProbesStopFailing(t *testing.T) {
	r := newRig(t, 100)
	r.JudgeCountry(r.now, "US", r.messages(5, "suspended"))
	r.pass(4 * time.Minute)
	r.SenderFailed(r.now, "US", r.messages(1, "suspended"), 1)
	r.pass(4 * time.Minute)
	require.True(t, r.HoldsACountry(r.now))
	r.pass(time.Minute)
	require.False(t, r.HoldsACountry(r.now))
}

func TestReadsBackOff(t *testing.T) {
	backoff, now := flow.ReadBackoff{Run: 3}, epoch
	pauseAfter := func(err error) time.Duration {
		backoff.End(now, err)
		pause := max(backoff.ResumeAt().Sub(now), 0)
		now = now.Add(pause)
		return pause
	}
	for _, want := range []time.Duration{0, 0, 100, 200, 400, 800, 1600, 3200, 5000, 5000} {
		require.Equal(t, want*ms, pauseAfter(errors.New("unreadable")))
	}
	require.Zero(t, pauseAfter(nil))
	require.Equal(t, 100*ms, pauseAfter(tooMany), "a hold concerns every read")
	require.Equal(t, time.Second, pauseAfter(waitASecond))
	require.Equal(t, time.Minute, pauseAfter(&gateway.Error{Class: gateway.Held, RetryAfter: time.Hour}))

	require.True(t, backoff.End(now, tooMany))
	resumeAt := backoff.ResumeAt()
	require.False(t, backoff.End(now, tooMany), "it was under way when the pause began")
	require.Equal(t, resumeAt, backoff.ResumeAt())
}
