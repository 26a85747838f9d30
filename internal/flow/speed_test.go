package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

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
