package simulator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func TestBirdRepeat(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		opts          simulator.Options
		first         simulator.Fault
		status, texts int
		replayed      bool
	}{
		"2xx is stored":             {status: 202, texts: 1, replayed: true},
		"a lost 2xx is stored":      {first: simulator.Reset(true), status: 202, texts: 1, replayed: true},
		"4xx is stored":             {first: simulator.Refuse(21211), status: 422, replayed: true},
		"5xx is not":                {first: simulator.ServerError(true), status: 202, texts: 2},
		"a hidden 5xx is not":       {first: simulator.Reset(true).And(simulator.Fault{ForgetKey: true}), status: 202, texts: 2},
		"a hang-up may be":          {first: simulator.HungUp(true).And(simulator.Reset(true)), status: 499, texts: 1, replayed: true},
		"one that sent nothing too": {first: simulator.HungUp(false).And(simulator.Reset(false)), status: 499, replayed: true},
		"a dropped request is not":  {first: simulator.Reset(false), status: 202, texts: 1},
		"401 is not":                {first: simulator.Unauthorized(), status: 202, texts: 1},
		"429 is not":                {first: simulator.Throttle(), status: 202, texts: 1},
		"429 may be":                {opts: simulator.Options{StoreThrottles: true}, first: simulator.Throttle(), status: 429, replayed: true},
		"keys expire":               {opts: simulator.Options{KeyLifetime: time.Nanosecond}, status: 202, texts: 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, tc.opts)
			r.Script(phone, tc.first)
			r.bird("k", "Shipped")
			repeat := r.bird("k", "Shipped")
			require.Equal(t, tc.status, repeat.status)
			require.Equal(t, tc.replayed, repeat.header.Get("Idempotency-Replay") == "true")
			require.Equal(t, tc.replayed, r.Posts(phone)[1].Replayed)
			require.Len(t, r.Texts(phone), tc.texts)
		})
	}
}

func TestBirdConflicts(t *testing.T) {
	r := start(t, simulator.Options{})
	gate := make(chan struct{})
	r.SetFaults(simulator.Always(simulator.Fault{AcceptGate: gate}))
	post := func() reply { return r.bird("k", "Shipped") }
	winner, loser := inBackground(post), inBackground(post)
	var conflict reply
	select {
	case conflict = <-loser:
	case conflict = <-winner:
		winner = loser
	}
	require.Equal(t, 409, conflict.status)
	require.Contains(t, string(conflict.body), "E01004")

	close(gate)
	first := <-winner
	require.Equal(t, first.body, post().body)
	require.Contains(t, string(r.bird("k", "Other").body), "E01005")
	require.Len(t, r.Texts(phone), 1)

	r.ExpireKeys()
	require.NotEqual(t, r.read(first).ID, r.read(post()).ID)
}

func TestBirdLog(t *testing.T) {
	r := start(t, simulator.Options{})
	r.Script(phone, simulator.Undelivered(simulator.CodeOptedOut))
	older, newer := r.read(r.bird("a", "One")).ID, r.read(r.bird("b", "Two")).ID
	require.Equal(t, 422, r.bird("not:a:tag", "Three").status)

	tagged := r.read(r.get(birdPath + "?tag=key:a")).Data
	require.Len(t, tagged, 1)
	require.Equal(t, older, tagged[0].ID)
	require.JSONEq(t, `{"data":[],"next_cursor":null}`, string(r.get(birdPath+"?created_after=2999-01-01T00:00:00Z").body))

	page := r.read(r.get(birdPath + "?limit=1"))
	require.Equal(t, newer, page.Data[0].ID)
	page = r.read(r.get(birdPath + "?limit=1&starting_after=" + page.NextCursor))
	require.Equal(t, older, page.Data[0].ID)
	require.Empty(t, page.NextCursor)

	r.until(func() bool { return r.Texts(phone)[0].Status == "undelivered" })
	require.Equal(t, "recipient_opted_out", r.read(r.get(birdPath+"/"+older)).LastError.Code)
}
