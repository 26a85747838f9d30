package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

func TestRefusalsForThreeDestinationsHoldASenderUntilOneIsTaken(t *testing.T) {
	now, r := time.Now(), flow.NewRefusals()
	capped := &gateway.Error{Class: gateway.Held, Code: "smtp:550", OneMessage: true}
	goes := func(to string, triedBefore bool, failure *gateway.Error) bool {
		post, cause := r.Start(now, triedBefore)
		if post == nil {
			require.Equal(t, capped, cause)
			return false
		}
		r.End(now, post, flow.Result{NoticeID: to, To: to, Receipt: failure == nil, Failure: failure})
		return true
	}
	for _, to := range []string{"a", "a", "a", "b", "c"} {
		require.True(t, goes(to, false, capped), to)
	}
	require.False(t, goes("d", false, capped))

	for range 10 {
		now = now.Add(30 * time.Second)
		require.True(t, goes("a", true, capped))
		require.False(t, goes("b", true, capped))
		require.True(t, goes("d", false, capped), "one that was tried before took a new one's turn")
		require.False(t, goes("e", false, capped))
	}
	now = now.Add(30 * time.Second)
	require.True(t, goes("a", true, nil))
	require.True(t, goes("e", false, nil))
	require.True(t, goes("b", true, nil))
}

func TestATrippedRouteIsDownUntilAReadSucceeds(t *testing.T) {
	now, route := time.Now(), flow.NewRoute(5, 0)
	failure := &gateway.Error{Class: gateway.Held, Detail: "no sign-in"}
	underWay, _ := route.Start(now, true)
	route.Trip(now, failure)
	route.End(now, underWay, flow.Result{Receipt: true})
	require.Equal(t, "no sign-in", route.State(now).Hold)

	for _, wait := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		require.True(t, route.Down())
		now = now.Add(wait * time.Second)
		require.False(t, route.StartRead(now.Add(-time.Millisecond)))
		require.True(t, route.StartRead(now))
		route.EndRead(now, failure)
	}
	now = now.Add(30 * time.Second)
	require.True(t, route.StartRead(now))
	route.EndRead(now, nil)
	require.False(t, route.Down())
	require.Equal(t, flow.State{Slots: 5}, route.State(now))
}
