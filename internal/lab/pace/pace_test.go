//go:build pace

package pace

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) {
	// The runs mostly wait, so more can go at once than there are processors.
	_ = flag.Set("test.parallel", "8")
	pgtest.Main(m)
}

// start runs the service on its default settings, but for those given.
func start(t *testing.T, latency time.Duration, settings servicetest.Env) *servicetest.Shop {
	t.Parallel()
	env := servicetest.Env{
		"SENDONCE_ATTEMPT_TIMEOUT": "", "SENDONCE_RECONCILE_EVERY": "", "SENDONCE_SETTLE": "", "SENDONCE_CONCURRENCY": "", "SENDONCE_PUBLIC_URL": "",
	}
	maps.Copy(env, settings)
	return servicetest.Start(t, servicetest.Options{Env: env, Simulator: simulator.Options{Latency: latency}})
}

// awaitNone polls, because to count after every write would slow what is measured.
func awaitNone(t *testing.T, s *servicetest.Shop, states ...notice.State) {
	require.Eventually(t, func() bool {
		var open int64
		counts := s.Status().Counts
		for _, state := range states {
			open += counts[state]
		}
		return open == 0
	}, 5*time.Minute, 500*time.Millisecond)
}

func TestFlapping(t *testing.T) {
	const backlog = 5000
	for name, fault := range map[string]simulator.Fault{"5xx": simulator.Unavailable(false), "resets": simulator.Reset(false), "hangs": simulator.Vanish()} {
		t.Run(name, func(t *testing.T) {
			// A short settle time lets the run see notices end absent. The breaker does not depend on it.
			s := start(t, 800*time.Millisecond, servicetest.Env{"SENDONCE_SETTLE": "40s"})
			s.Offer(servicetest.Notices(0, backlog)...)
			// The first outage meets every slot in use, which is the worst case.
			require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return s.Sim.PostCount() >= 200 }))
			s.Sim.SetFlapping(5*time.Second, 10*time.Second, fault)
			time.Sleep(55 * time.Second) // The sixth outage ends.
			s.Sim.SetFlapping(0, 0, fault)
			well := time.Now()

			awaitNone(t, s, notice.Pending)
			drained := time.Since(well)
			awaitNone(t, s, notice.Sending, notice.Unconfirmed)
			absent := s.Status().NotSent[notice.Absent]
			t.Logf("%d of %d ended absent (%.1f%%); drained %.0f s after the last outage", absent, backlog, 100*float64(absent)/backlog, drained.Seconds())
			t.Logf("texts in each 5 s after it: %v", textsSince(s.Sim, well, 5*time.Second))
			assert.LessOrEqual(t, absent, int64(backlog*5/100))
		})
	}
}

func textsSince(sim *simulator.Simulator, since time.Time, step time.Duration) (counts []int) {
	for _, message := range sim.Messages() {
		if after := message.CreatedAt.Sub(since); after >= 0 {
			for len(counts) <= int(after/step) {
				counts = append(counts, 0)
			}
			counts[after/step]++
		}
	}
	return counts
}

func TestSpeedLimit(t *testing.T) {
	const allowed, latency = 20, 250 * time.Millisecond
	for name, limit := range map[string]func(*simulator.Simulator){
		"a second": func(sim *simulator.Simulator) { sim.SetRateLimit(allowed) },
		"at once": func(sim *simulator.Simulator) {
			slots := make(chan struct{}, allowed*latency/time.Second)
			sim.SetFaults(func(simulator.Request) simulator.Fault {
				select {
				case slots <- struct{}{}:
					time.AfterFunc(latency, func() { <-slots })
					return simulator.Slow(latency)
				default:
					return simulator.Throttle()
				}
			})
		},
	} {
		for _, replicas := range []int{1, 2} {
			for _, backlog := range []int{300, 1200} {
				t.Run(fmt.Sprintf("%s, %d replicas, %d notices", name, replicas, backlog), func(t *testing.T) {
					s := start(t, 20*time.Millisecond, nil)
					if replicas == 2 {
						s.AddReplica()
					}
					limit(s.Sim)
					s.Offer(servicetest.Notices(0, backlog)...)
					awaitNone(t, s, notice.Pending, notice.Sending)

					messages := s.Sim.Messages()
					require.Len(t, messages, backlog)
					// The gateway accepts the first post that reaches it, so the first message marks the start.
					took := messages[backlog-1].CreatedAt.Sub(messages[0].CreatedAt)
					share, posts := float64(backlog)/took.Seconds()/allowed, float64(s.Sim.PostCount())/float64(backlog)
					t.Logf("%.2f of the limit, at %.2f posts a text", share, posts)
					assert.GreaterOrEqual(t, share, 0.7)
					assert.LessOrEqual(t, posts, 1.5)
				})
			}
		}
	}
}

// TestTimeout offers ten notices a second for 30 s, and counts the customers whose post created no message.
func TestTimeout(t *testing.T) {
	const perSecond, notices = 10, 300
	for name, weather := range map[string]func() func(simulator.Request) simulator.Fault{"slow": slowGateway, "hang": hangingGateway} {
		for _, timeout := range []string{"1s", "2s", "5s", "10s"} {
			t.Run(name+" "+timeout, func(t *testing.T) {
				s := start(t, 0, servicetest.Env{"SENDONCE_ATTEMPT_TIMEOUT": timeout})
				s.Sim.SetFaults(weather())
				tick := time.Tick(time.Second / perSecond)
				for _, n := range servicetest.Notices(0, notices) {
					<-tick
					s.Offer(n)
				}
				awaitNone(t, s, notice.Pending, notice.Sending)

				untold := notices - s.Sim.MessageCount()
				t.Logf("%d of %d got no text", untold, notices)
				assert.GreaterOrEqual(t, s.Status().Counts[notice.Unconfirmed], int64(untold))
			})
		}
	}
}

// slowGateway takes a log-normal time, with a median of 800 ms, and drops a request whose client has left.
func slowGateway() func(simulator.Request) simulator.Fault {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 0))
	return func(simulator.Request) simulator.Fault {
		mu.Lock()
		defer mu.Unlock()
		return simulator.AcceptUnlessAborted(time.Duration(float64(800*time.Millisecond) * math.Exp(0.8*random.NormFloat64())))
	}
}

// hangingGateway swallows every post from the fifth second to the twentieth.
func hangingGateway() func(simulator.Request) simulator.Fault {
	began := time.Now()
	return func(simulator.Request) simulator.Fault {
		if since := time.Since(began); since > 5*time.Second && since < 20*time.Second {
			return simulator.Vanish()
		}
		return simulator.Normal()
	}
}
