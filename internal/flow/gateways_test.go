package flow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run the model. With -v they print its figures.

const seeds = 5

func TestAFlappingGatewayCostsLittleMoreThanOneOutage(t *testing.T) {
	const backlog, latency = 5000, 800 * ms
	for name, down := range map[string]reply{
		"resets":   {after: ms, failure: noAnswer},
		"slow 5xx": {after: latency, failure: noAnswer},
		"hangs":    {after: time.Hour, failure: noAnswer},
	} {
		for _, readsFail := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", reads fail ", readsFail), func(t *testing.T) {
				mostLost, longest := 0, time.Duration(0)
				for seed := range uint64(seeds) {
					w := newWorld(seed, 1, 100)
					w.gateway = func() reply {
						if phase := (w.now + time.Duration(seed)*time.Second) % (10 * time.Second); w.now < time.Minute && phase < 5*time.Second {
							return down
						}
						return reply{after: w.about(latency)}
					}
					if readsFail {
						w.read = w.gateway
					}
					w.offer(backlog)
					w.drain()
					mostLost, longest = max(mostLost, w.lost), max(longest, w.lastText-time.Minute)
				}
				t.Logf("at worst %d lost, and drained %.0f s after the last flap", mostLost, longest.Seconds())
				assert.LessOrEqual(t, mostLost, backlog*5/100)
				// At full speed the whole backlog takes 40 s.
				assert.Less(t, longest, 65*time.Second)
			})
		}
	}
}

func TestAnOutageCostsNoMoreThanTheSlotsAndAFewProbes(t *testing.T) {
	for _, after := range []time.Duration{ms, 800 * ms, time.Hour} {
		for seed := range uint64(seeds) {
			w := newWorld(seed, 1, 100)
			w.gateway = func() reply { return reply{after: w.about(800 * ms)} }
			w.offer(2000)
			w.runFor(w.about(5 * time.Second))
			w.gateway = func() reply { return reply{after: after, failure: noAnswer} }
			w.runFor(2 * time.Minute)
			require.LessOrEqual(t, w.lost, 100+8)
			require.Equal(t, "no answer", w.replicas[0].State(w.clock()).Hold)
		}
	}
}

func TestASlowGatewayIsNotAnOutage(t *testing.T) {
	for _, lookup := range []time.Duration{300 * ms, 3 * time.Second} {
		w := newWorld(1, 1, 100)
		w.gateway = func() reply { return reply{after: time.Hour, failure: noAnswer, foundAfter: w.about(lookup)} }
		w.offer(3000)
		w.drain()
		assert.Greater(t, w.speed(), 0.9*100/(attemptTimeout+lookup).Seconds())
		assert.Equal(t, 100, w.replicas[0].State(w.clock()).Slots)
		assert.False(t, lookup < time.Second && w.everOpen)
	}
}

func TestScatteredFaultsCostLittleSpeed(t *testing.T) {
	for _, latency := range []time.Duration{20 * ms, 800 * ms} {
		for name, fault := range map[string]reply{
			"resets": {after: ms, failure: noAnswer}, "5xx": {after: latency, failure: noAnswer},
			"429s": {after: ms, failure: tooMany}, "overflows": {after: latency, overflows: true},
		} {
			w := newWorld(1, 1, 100)
			w.gateway = func() reply {
				if w.random.IntN(100) < 3 {
					return fault
				}
				return reply{after: w.about(latency)}
			}
			w.offer(30_000)
			w.runWhile(func() bool { return w.texts < 20_000 })
			share := w.speed() / (100 / (latency + 5*ms).Seconds())
			t.Logf("%s at %s: %.2f of full speed", name, latency, share)
			assert.Greater(t, share, 0.85, name)
			assert.False(t, w.everOpen, name)
		}
	}
}

func TestAHealthyStartIsHardlySlowed(t *testing.T) {
	for latency, most := range map[time.Duration]time.Duration{20 * ms: 100 * ms, 800 * ms: 600 * ms} {
		w := newWorld(1, 1, 500)
		w.gateway = func() reply { return reply{after: w.about(latency)} }
		w.offer(20_000)
		w.drain()
		// The last post of 40 in a row ends about one latency after the average.
		assert.Less(t, w.lastText-41*(latency+5*ms), most)
	}
}

func TestSendingSlowsToWhatTheGatewayAllows(t *testing.T) {
	type shape struct {
		rate    float64
		latency time.Duration
		refusal reply
		allow   func(*world) func() bool
	}
	bucket := func(rate, burst float64) func(*world) func() bool {
		return func(w *world) func() bool { return w.bucket(rate, burst) }
	}
	window := func(w *world) func() bool { return w.window(20) }
	concurrent := func(most int, latency time.Duration) func(*world) func() bool {
		return func(w *world) func() bool { return w.concurrent(most, latency) }
	}
	quick, asking := reply{after: 20 * ms, failure: tooMany}, reply{after: 20 * ms, failure: waitASecond}
	for name, s := range map[string]shape{
		"a bucket":                      {20, 20 * ms, quick, bucket(20, 20)},
		"a small bucket":                {20, 20 * ms, quick, bucket(20, 2)},
		"a bucket with slow replies":    {20, 800 * ms, quick, bucket(20, 20)},
		"a bucket with slow refusals":   {20, 200 * ms, reply{after: 200 * ms, failure: tooMany}, bucket(20, 20)},
		"a bucket with Retry-After":     {20, 20 * ms, asking, bucket(20, 20)},
		"a window":                      {20, 20 * ms, quick, window},
		"a window with Retry-After":     {20, 20 * ms, asking, window},
		"five at once":                  {20, 250 * ms, quick, concurrent(5, 250*ms)},
		"twenty at once, a second each": {20, time.Second, quick, concurrent(20, time.Second)},
		"two a second":                  {2, 20 * ms, quick, bucket(2, 2)},
		"200 a second":                  {200, 100 * ms, quick, bucket(200, 200)},
	} {
		for _, replicas := range []int{1, 2} {
			for _, backlog := range []int{300, 1500} {
				t.Run(fmt.Sprintf("%s, %d replicas, %d notices", name, replicas, backlog), func(t *testing.T) {
					mean, slowest, mostPosts := 0.0, 10.0, 0.0
					for seed := range uint64(seeds) {
						w := newWorld(seed, replicas, 100)
						w.limit(s.allow(w), s.latency, s.refusal)
						w.offer(backlog)
						w.drain()
						require.Equal(t, backlog, w.texts)
						require.False(t, w.everOpen)
						mean += w.speed() / s.rate / seeds
						slowest, mostPosts = min(slowest, w.speed()/s.rate), max(mostPosts, w.postsAText())
					}
					t.Logf("%.2f of the limit; at worst %.2f, and %.2f posts a text", mean, slowest, mostPosts)
					assert.GreaterOrEqual(t, mean, 0.7)
					// Of two replicas, one may be left with a small share and the last jobs.
					assert.GreaterOrEqual(t, slowest, map[int]float64{1: 0.7, 2: 0.6}[replicas])
					// The steps are coarse for a limit of a post or two a second.
					assert.LessOrEqual(t, mostPosts, map[bool]float64{true: 1.5, false: 1.75}[s.rate >= 20])
				})
			}
		}
	}
}

func TestAStalledLedgerDoesNotCollapseTheLimit(t *testing.T) {
	for seed := range uint64(seeds) {
		w := newWorld(seed, 1, 100)
		w.limit(w.concurrent(5, 250*ms), 250*ms, reply{after: 20 * ms, failure: tooMany})
		w.offer(1000)
		w.runFor(10 * time.Second)
		w.stalledUntil = w.now + 1800*ms
		w.runFor(2 * time.Second)
		before := w.texts
		w.runFor(10 * time.Second)
		assert.Greater(t, w.texts-before, 140)
	}
}

func TestSendingSpeedsUpOnceTheLimitIsGone(t *testing.T) {
	for name, rate := range map[string]float64{"a limit": 20, "nothing but refusals": 0} {
		w := newWorld(1, 1, 100)
		w.limit(w.bucket(rate, rate), 100*ms, reply{after: 20 * ms, failure: tooMany})
		w.offer(50_000)
		w.runFor(time.Minute)
		require.False(t, w.everOpen, name)
		require.Equal(t, rate == 0, w.everHolds, name)

		w.gateway = func() reply { return reply{after: w.about(100 * ms)} }
		w.runFor(20 * time.Second)
		require.Empty(t, w.replicas[0].State(w.clock()).Hold, name)
		before := w.texts
		w.runFor(time.Second)
		require.Greater(t, w.texts-before, 900, name)
	}
}

func TestAShortSpellOfRefusalsIsSoonMadeUp(t *testing.T) {
	w := newWorld(1, 1, 100)
	w.limit(func() bool { return w.now < 2*time.Second || w.now > 5*time.Second }, 800*ms, reply{after: 20 * ms, failure: tooMany})
	w.offer(5000)
	w.runFor(15 * time.Second)
	before := w.texts
	w.runFor(2 * time.Second)
	require.Greater(t, w.texts-before, 200)
}

func TestAnOverflowingQueueSlowsSending(t *testing.T) {
	for _, replicas := range []int{1, 2} {
		for _, depth := range []float64{20, 200} {
			w := newWorld(1, replicas, 100)
			fits := w.bucket(20, depth)
			w.gateway = func() reply { return reply{after: w.about(800 * ms), overflows: !fits()} }
			w.offer(5000)
			w.drain()
			t.Logf("%d replicas, a queue of %.0f: %d dropped, at %.2f of the limit", replicas, depth, w.lost, w.speed()/20)
			// Unslowed, over four in five are dropped.
			assert.Less(t, w.lost, 5000/10)
			assert.Greater(t, w.speed(), 0.7*20)
		}
	}
}
