//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

var (
	seedFlag      = flag.Uint64("seed", 0, "the seed of the notices and faults; 0 picks one")
	noticesFlag   = flag.Int("notices", 3000, "how many notices to offer during the faults, at least 500")
	gatewayFlag   = flag.String("gateway", "", "twilio, bird, or failover for a brand with both; empty runs each")
	rollbacksFlag = flag.Int("rollbacks", -1, "how often Postgres forgets, by a snapshot and by a standby in turn; -1 is twice for one gateway mended by rule, and else never")
	resendsFlag   = flag.Int("resends", 3, "SENDONCE_AUTO_RESENDS where the rule mends, from 1 to 3")
	mendFlag      = flag.String("mend", "", "rule or hand: who makes good what was lost; empty runs by rule, and Twilio by hand too")
)

// The world keeps to what the promises assume: a late message and a late listing
// together, or a freeze, stay under half the settle time. Each outlasts an attempt.
const (
	attemptTimeout = 2 * time.Second
	settle         = 10 * time.Second
	late           = 2400 * time.Millisecond
	longestFreeze  = 4 * time.Second
	// logLag is how late the log lists every message in a run with rollbacks. With the faults above, it stays within a catch-up's wait.
	logLag = time.Second

	shortestStorm   = 25 * time.Second
	offersPerSecond = 600
	// rollbackTakes is about how long a rollback and its catch-up last.
	rollbackTakes = 20 * time.Second
	// patience is how long the run waits with no progress.
	patience = 2 * time.Minute
)

// failover is the run in which a brand goes by Twilio, and by Bird while Twilio is down.
const failover = "failover"

// run is one chaos run on one gateway.
type run struct {
	t        *testing.T
	seed     uint64
	protocol simulator.Protocol
	// spare gives the brand a second route, on Bird.
	spare bool
	// autoResends is zero where operators mend by hand.
	autoResends  int
	rollbacksDue int
	sim          *simulator.Simulator
	simURL       string
	mailbox      *mailbox.Mailbox
	postgres     *privatepg.Server
	pool         *pgxpool.Pool
	replicas     [3]*replica
	weather      *weather
	// published is what a replica starts with now, and adopted what the shop goes by.
	published, adopted atomic.Pointer[settings]
	// steady keeps a sender from both coming and going in a time that is forgotten, when no ledger could know of its replies.
	steady sync.Mutex
	// lingering counts the STOPs, next orders and repeats that are still to come.
	lingering           sync.WaitGroup
	turns               chan struct{}
	parcels             atomic.Int64
	offered, faultsOver atomic.Bool

	mu       sync.Mutex
	offers   []Offer
	standing []standing
	// Only upsetPostgres adds to rollbacks.
	rollbacks []*rollback
	fired     map[string]int
	// canceled holds the offers of which an operator has tried to cancel a notice.
	canceled map[string]bool
	// stopped holds each phone's opt-outs that sendonce has stored.
	stopped map[string][]*Stop
	// forgotten holds the offers of which a repeat was taken as new, with no rollback to explain it.
	forgotten map[string]bool
	// used holds the senders that each name of the brand has had while it was the present one.
	used map[string][]sender
}

func TestChaos(t *testing.T) {
	require.Contains(t, []string{"", "twilio", "bird", failover}, *gatewayFlag, "-gateway")
	require.Contains(t, []string{"", "rule", "hand"}, *mendFlag, "-mend")
	require.GreaterOrEqual(t, *noticesFlag, 500, "-notices: fewer would not meet every fault")
	seed := *seedFlag
	if seed == 0 {
		seed = 1 + rand.Uint64N(1e9)
	}
	binary := filepath.Join(t.TempDir(), "sendonce")
	output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/sendonce").CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, gateway := range []string{"twilio", "bird", failover} {
		for _, mend := range []string{"rule", "hand"} {
			byDefault := mend == "rule" || gateway == "twilio"
			if cmp.Or(*gatewayFlag, gateway) != gateway || *mendFlag != mend && (*mendFlag != "" || !byDefault) {
				continue
			}
			t.Run(gateway+" by "+mend, func(t *testing.T) {
				t.Parallel() // A run mostly waits.
				r := &run{
					t: t, seed: seed, protocol: simulator.Protocol(gateway), turns: make(chan struct{}, callsAtOnce),
					fired: map[string]int{}, canceled: map[string]bool{}, forgotten: map[string]bool{}, stopped: map[string][]*Stop{}, used: map[string][]sender{},
				}
				if mend == "rule" {
					r.autoResends = *resendsFlag
				}
				if gateway == failover {
					r.protocol, r.spare = simulator.Twilio, true
				}
				if r.rollbacksDue = max(*rollbacksFlag, 0); *rollbacksFlag < 0 && mend == "rule" && !r.spare {
					r.rollbacksDue = 2
				}
				t.Logf("to repeat: go test -tags chaos ./internal/lab/chaos -run Chaos -v -gateway %s -mend %s -notices %d -rollbacks %d -resends %d -seed %d",
					gateway, mend, *noticesFlag, r.rollbacksDue, *resendsFlag, seed)
				r.start(binary)
				began := time.Now()
				r.storm(*noticesFlag)
				r.calm()
				r.judge(time.Since(began))
			})
		}
	}
}

func (r *run) start(binary string) {
	var err error
	// With these, a crash forgets every commit that sendonce did not itself make synchronous.
	r.postgres, err = privatepg.Start(r.t.Context(), privatepg.Options{
		Settings: map[string]string{"synchronous_commit": "off", "wal_writer_delay": "10s"},
	})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, r.postgres.Stop()) })
	r.pool, err = pgxpool.New(r.t.Context(), r.postgres.URL()+"&pool_max_conns=16")
	require.NoError(r.t, err)
	r.t.Cleanup(r.pool.Close)

	r.sim, r.simURL = simtest.Start(r.t, simulator.Options{})
	r.sim.SetRefusal(landlines, landline)
	if r.rollbacksDue > 0 {
		r.sim.SetListLag(logLag)
	}
	r.mailbox = mailtest.Start(r.t, mailbox.Options{})
	r.weather = newWeather(r.seed, r.protocol)
	r.startReplicas(binary)
}

// storm offers the notices while everything breaks, and lasts until most have gone out.
func (r *run) storm(notices int) {
	r.sim.SetFaults(r.weather.post)
	r.sim.SetReadHook(r.weather.read)
	ctx, stop := context.WithCancel(r.t.Context())
	var faults sync.WaitGroup
	began := time.Now()
	span := max(shortestStorm, time.Duration(notices)*time.Second/offersPerSecond, time.Duration(r.rollbacksDue-1)*rollbackTakes)
	for i, fault := range r.faults(span) {
		faults.Go(func() { fault.repeat(ctx, r.random(i)) })
	}
	r.offerAll(notices, span)
	r.offered.Store(true)
	r.await("Postgres has forgotten often enough", r.rollbacksLeft)
	r.t.Logf("offered after %s", time.Since(began).Round(time.Second))
	r.await("most notices are sent", func() int { return max(0, notices*4/5-r.sim.MessageCount()-len(r.mailbox.Mails())) })
	// Chance may have left a fault out, and only more notices can meet it.
	r.t.Logf("most sent after %s, with these faults to come: %v", time.Since(began).Round(time.Second), r.unfired())
	extras := 0
	r.await("every fault has fired", func() int {
		var offering sync.WaitGroup
		for range min(len(r.unfired()), 1) * offerers {
			extras++
			extra, random := order{Notice: shipped("extra", extras), sendAfter: time.Second}, r.random(extras)
			switch {
			case extras%4 == 0:
				extra.To, extra.Email = "", address(extra.ID)
			case extras%16 == 1:
				extra.To, extra.stops = fmt.Sprintf("%s%03d", stoppers, extras%1000), true
			}
			offering.Go(func() { r.offer(extra, random) })
		}
		offering.Wait()
		return len(r.unfired())
	})
	stop()
	faults.Wait()
	r.sim.SetFaults(nil)
	r.sim.SetReadHook(nil)
	r.mailbox.Heal()
	r.faultsOver.Store(true)
	r.t.Logf("calm after %s", time.Since(began).Round(time.Second))
	r.lingering.Wait()
}

// calm waits until nothing is open, but for the mails that stay in doubt for good and the texts past the daily limit. The canary is the control for the last doubts.
func (r *run) calm() {
	r.await("the ledger is drained", func() (open int) {
		if r.pool.QueryRow(r.t.Context(), `SELECT count(*) + (SELECT count(*) FROM sendonce.allowance WHERE until > now()) FROM sendonce.open
			WHERE (state <> 'unconfirmed' OR channel = 'sms') AND NOT (state = 'pending' AND ready_at <= now() AND brand = ANY(`+installation.AtDailyLimit+`))`).Scan(&open) != nil {
			return 1 << 30 // The pool still holds connections from before the last crash.
		}
		return open
	})
}

// await returns once left is zero, or fails the run when it has stopped falling.
func (r *run) await(what string, left func() int) {
	least, progressed := left(), time.Now()
	for second := 1; least > 0; second++ {
		if time.Sleep(time.Second); second%60 == 0 {
			r.t.Logf("waiting until %s, with %d left", what, least)
		}
		if now := left(); now < least {
			least, progressed = now, time.Now()
		} else if time.Since(progressed) > patience {
			r.t.Errorf("gave up waiting until %s, with %d left. The first replica's log ends:\n%s", what, now, strings.Join(r.replicas[0].logLines(""), "\n"))
			return
		}
	}
}

// random returns one of the seed's independent streams.
func (r *run) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(r.seed, uint64(stream)+1)) }
