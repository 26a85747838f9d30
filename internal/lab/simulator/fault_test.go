package simulator_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

var protocols = []simulator.Protocol{simulator.Twilio, simulator.Bird}

func TestFaultsOnBothProtocols(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		fault               simulator.Fault
		twilio, bird, texts int
		broken              bool
		contains            string
	}{
		{simulator.Slow(time.Millisecond), 201, 202, 1, false, phone},
		{simulator.Refuse(simulator.CodeInvalidNumber), 400, 422, 0, false, "21211"},
		{simulator.Refuse(simulator.CodeQueueFull), 400, 429, 0, false, "21611"},
		{simulator.Unauthorized(), 401, 401, 0, false, "20003"},
		{simulator.ThrottleFor(1500 * time.Millisecond), 429, 429, 0, false, "20429"},
		{simulator.ServerError(true), 500, 500, 1, false, `"code"`},
		{simulator.ServerError(false), 500, 500, 0, false, `"code"`},
		{simulator.Unavailable(true), 503, 503, 1, false, `"code"`},
		{simulator.BadGateway(true), 502, 502, 1, false, "<html>"},
		{simulator.EmptyReply(true), 200, 200, 1, false, "{}"},
		{simulator.CutReply(true), 201, 202, 1, true, "{"},
		{simulator.CutReply(false), 201, 202, 0, true, "{"},
		{simulator.Reset(true), 0, 0, 1, true, ""},
		{simulator.Reset(false), 0, 0, 0, true, ""},
		{simulator.Redirect(), 307, 307, 1, false, ""},
	} {
		for protocol, status := range map[simulator.Protocol]int{simulator.Twilio: tc.twilio, simulator.Bird: tc.bird} {
			t.Run(string(protocol)+"/"+tc.fault.Name, func(t *testing.T) {
				r := start(t, simulator.Options{})
				r.Script(phone, tc.fault)
				got := r.post(t.Context(), protocol)
				require.Equal(t, status, got.status)
				require.Equal(t, tc.broken, got.err != nil, got.err)
				require.Contains(t, string(got.body), tc.contains)
				require.Len(t, r.Texts(phone), tc.texts)
				require.Equal(t, map[string]int{tc.fault.Name: 1}, r.FaultCounts())
				require.False(t, r.Posts(phone)[0].Aborted)
				if tc.fault.RetryAfter > 0 {
					require.Equal(t, "2", got.header.Get("Retry-After"))
				}
			})
		}
	}
}

func TestClientLeaves(t *testing.T) {
	t.Parallel()
	for _, protocol := range protocols {
		for _, tc := range []struct {
			fault simulator.Fault
			texts int
		}{
			{simulator.LoseReply(), 1},
			{simulator.Slow(time.Hour), 1},
			{simulator.AcceptLate(time.Millisecond), 1},
			{simulator.Vanish(), 0},
			{simulator.AcceptUnlessAborted(time.Hour), 0},
		} {
			t.Run(string(protocol)+"/"+tc.fault.Name, func(t *testing.T) {
				r := start(t, simulator.Options{})
				gate := make(chan struct{})
				r.Script(phone, tc.fault.And(simulator.Fault{AcceptGate: gate}))
				ctx, leave := context.WithCancel(t.Context())
				result := inBackground(func() reply { return r.post(ctx, protocol) })
				r.until(func() bool { return r.PostCount() == 1 })
				leave()
				require.ErrorIs(t, (<-result).err, context.Canceled)
				r.until(func() bool { return r.Posts(phone)[0].Aborted })
				require.Empty(t, r.Texts(phone))

				close(gate)
				r.until(func() bool { return r.Posts(phone)[0].Done })
				require.Len(t, r.Texts(phone), tc.texts)
			})
		}
	}
}

func TestCloseEndsHeldRequests(t *testing.T) {
	r := start(t, simulator.Options{})
	r.Script(phone, simulator.Vanish(), simulator.AcceptLate(time.Hour))
	r.SetReadHook(func(simulator.Request) simulator.ReadFault { <-t.Context().Done(); return simulator.ReadFault{} })
	post := func() reply { return r.twilio() }
	held := []<-chan reply{inBackground(post), inBackground(post), inBackground(func() reply { return r.get(birdPath) })}
	r.until(func() bool { return r.PostCount() == 2 && r.Reads() == 1 })
	r.Close()
	for _, result := range held {
		require.Error(t, (<-result).err)
	}
	require.Empty(t, r.Messages())
}

func TestScriptThenMagicNumberThenSetFaults(t *testing.T) {
	r := start(t, simulator.Options{})
	r.SetFaults(simulator.Always(simulator.Unavailable(false)))
	r.Script(simulator.PhoneOptedOut, simulator.Throttle())
	require.Equal(t, 429, r.twilio("To", simulator.PhoneOptedOut).status)
	require.Contains(t, string(r.twilio("To", simulator.PhoneOptedOut).body), `"code":21610`)
	require.Equal(t, 503, r.twilio().status)
	r.SetFaults(nil)
	require.Equal(t, 201, r.twilio().status)
}

func TestSpoilIsSeededAndFiresEveryFault(t *testing.T) {
	t.Parallel()
	first, second := simulator.Spoil(7, 8), simulator.Spoil(7, 8)
	counts := map[string]int{}
	for range 8000 {
		name := first(simulator.Request{}).Name
		require.Equal(t, name, second(simulator.Request{}).Name)
		counts[name]++
	}
	require.InDelta(t, 7000, counts[""], 150)
	require.Len(t, counts, 1+len(simulator.Mix(time.Second)))
}

func TestPhonesRoute(t *testing.T) {
	r := start(t, simulator.Options{})
	r.twilio()
	r.twilio("To", otherPhone)
	require.Equal(t, 2, strings.Count(string(r.get("/simulator/phones").body), `"body":"Shipped"`))
	one := string(r.get("/simulator/phones?to=" + phone).body)
	require.Contains(t, one, r.Texts(phone)[0].ID)
	require.NotContains(t, one, otherPhone)
}
