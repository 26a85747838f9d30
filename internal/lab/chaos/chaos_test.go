//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

var (
	seedFlag    = flag.Uint64("seed", 0, "the seed of the notices and faults; 0 picks one")
	noticesFlag = flag.Int("notices", 3000, "how many notices to offer during the faults, at least 1000")
	gatewayFlag = flag.String("gateway", "", "twilio, bird, or failover for a brand with both; empty runs each")
	mendFlag    = flag.String("mend", "", "rule or hand: who makes good what was lost; empty runs by rule, and Twilio by hand too")
)

// The world keeps to what the promises assume: a late message and a late listing
// together, or a freeze, stay under half the settle time. Each outlasts an attempt.
const (
	attemptTimeout = 2 * time.Second
	settle         = 10 * time.Second
	late           = 2400 * time.Millisecond
	longestFreeze  = 4 * time.Second

	shortestStorm   = 25 * time.Second
	offersPerSecond = 600
	// patience is how long the run waits with no progress.
	patience = 2 * time.Minute
)

// failover is the run in which a brand goes by Twilio, and by Bird while Twilio is down.
const (
	failover                = "failover"
	mainSender, spareSender = "+18005550191", "+18005550192"
)

// run is one chaos run on one gateway.
type run struct {
	t        *testing.T
	seed     uint64
	protocol simulator.Protocol
	// brand is empty unless the run has a spare route.
	brand string
	// autoResends is zero where operators mend by hand.
	autoResends int
	sim         *simulator.Simulator
	mailbox     *mailbox.Mailbox
	postgres    *privatepg.Server
	pool        *pgxpool.Pool
	replicas    [3]*replica
	weather     *weather
	// replying counts the customers whose STOP and next order are still to come.
	replying sync.WaitGroup

	mu     sync.Mutex
	offers []Offer
	fired  map[string]int
	// canceled holds the offers of which an operator has tried to cancel a notice.
	canceled map[string]bool
	// stopped holds, for each phone whose STOP was heard, when the last text may be created.
	stopped map[string]time.Time
}

func TestChaos(t *testing.T) {
	require.Contains(t, []string{"", "twilio", "bird", failover}, *gatewayFlag, "-gateway")
	require.Contains(t, []string{"", "rule", "hand"}, *mendFlag, "-mend")
	require.GreaterOrEqual(t, *noticesFlag, 1000, "-notices: fewer would not meet every fault")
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
				t.Logf("to repeat: go test -tags chaos ./internal/lab/chaos -run Chaos -v -gateway %s -mend %s -notices %d -seed %d", gateway, mend, *noticesFlag, seed)
				r := &run{
					t: t, seed: seed, protocol: simulator.Protocol(gateway),
					fired: map[string]int{}, canceled: map[string]bool{}, stopped: map[string]time.Time{},
				}
				if mend == "rule" {
					r.autoResends = 3
				}
				if gateway == failover {
					r.protocol, r.brand = simulator.Twilio, "acme"
				}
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

	var simURL string
	r.sim, simURL = simtest.Start(r.t, simulator.Options{})
	r.sim.SetRefusal(landlines, landline)
	r.mailbox = mailtest.Start(r.t, mailbox.Options{})
	r.weather = newWeather(r.seed, r.protocol)
	r.startReplicas(binary, simURL)
}

// storm offers the notices while everything breaks, and lasts until most have gone out.
func (r *run) storm(notices int) {
	r.sim.SetFaults(r.weather.post)
	r.sim.SetReadHook(r.weather.read)
	ctx, stop := context.WithCancel(r.t.Context())
	var faults sync.WaitGroup
	for i, fault := range r.faults() {
		faults.Go(func() { fault.repeat(ctx, r.random(i)) })
	}
	r.offerAll(notices, max(shortestStorm, time.Duration(notices)*time.Second/offersPerSecond))
	r.await("most notices are sent", func() int { return max(0, notices*4/5-r.sim.MessageCount()-len(r.mailbox.Mails())) })
	// Chance may have left a fault out, and only more notices can meet it.
	extras := 0
	r.await("every fault has fired", func() int {
		var offering sync.WaitGroup
		for range min(len(r.unfired()), 1) * offerers {
			extras++
			extra, random := order{Notice: shipped("extra", extras), sendAfter: time.Second}, r.random(extras)
			if extras%4 == 0 {
				extra.To, extra.Email = "", address(extra.ID)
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
	r.replying.Wait()
}

// calm waits until nothing is open, but for the mails that stay in doubt for good. The canary is the control for the last doubts.
func (r *run) calm() {
	r.await("the ledger is drained", func() (open int) {
		if r.pool.QueryRow(r.t.Context(), `SELECT count(*) FROM sendonce.notice
			WHERE state IN ('pending', 'sending') OR state = 'unconfirmed' AND by_email IS NOT TRUE`).Scan(&open) != nil {
			return 1 << 30 // The pool still holds connections from before the last crash.
		}
		return open
	})
}

// await returns once left is zero, or fails the run when it has stopped falling.
func (r *run) await(what string, left func() int) {
	least, progressed := left(), time.Now()
	for least > 0 {
		time.Sleep(time.Second)
		if now := left(); now < least {
			least, progressed = now, time.Now()
		} else if time.Since(progressed) > patience {
			r.t.Errorf("gave up waiting until %s, with %d left", what, now)
			return
		}
	}
}

func (r *run) judge(took time.Duration) {
	store := ledger.New(r.pool, lifecycle.Timing{})
	for i, offer := range r.offers {
		r.offers[i].Canceled = offer.Canceled || r.canceled[offer.ID]
	}
	e := Evidence{Offers: r.offers, Answers: map[string]ledger.Record{}, KeysHonoured: r.protocol == simulator.Bird, AutoResends: r.autoResends}
	require.NoError(r.t, store.EachPage(r.t.Context(), ledger.Filter{}, func(records []ledger.Record) error {
		for _, record := range records {
			e.Answers[record.ID] = record
		}
		return nil
	}))
	// The log is read after the ledger, and after the last late request has landed.
	time.Sleep(late)
	e.Messages = slices.DeleteFunc(r.sim.Messages(), func(m simulator.Message) bool { return m.Injected })
	e.Mails, e.Stopped = r.mailbox.Mails(), r.stopped
	e.Refused, e.Voided, e.OptedOut = r.weather.met(r.sim, r.offers)
	if r.brand != "" {
		e.Senders = []string{mainSender, spareSender}
	}
	v := Judge(e)

	var fired []string
	counts := r.counts()
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fired = append(fired, fmt.Sprintf("%s=%d", name, counts[name]))
	}
	r.t.Logf("%s, seed %d, %s: %d customers, %d told once, %d of them by mail; %d twice, %d texts after a STOP, %d false answers, %d lost, %d missed; %d requests absent, %d customers left absent; faults: %s",
		r.protocol, r.seed, took.Round(time.Second), len(e.Offers), v.Told, v.Mailed,
		len(v.Twice), len(v.AfterStop), len(v.False), len(v.Lost), len(v.Missed), v.Absent, len(v.Untold), strings.Join(fired, " "))
	r.checkAlarms(store, v)
	r.checkPrices(e)
	if r.brand != "" {
		bySpare := len(slices.DeleteFunc(slices.Clone(e.Messages), func(m simulator.Message) bool { return m.From != spareSender }))
		r.t.Logf("%d of %d texts went by the spare", bySpare, len(e.Messages))
		assert.True(r.t, bySpare > 0 && bySpare < len(e.Messages), "both routes must have carried texts")
	}

	assert.Empty(r.t, r.unfired(), "faults that never fired")
	findings := v.Findings()
	for _, finding := range findings[:min(len(findings), 10)] {
		r.t.Errorf("%s: %s\n%s", finding.NoticeID, finding.What, r.story(store, finding.NoticeID))
	}
}

// checkPrices holds each price that the ledger has learnt so far against the gateway's.
func (r *run) checkPrices(e Evidence) {
	priced := 0
	for _, message := range e.Messages {
		if answer := e.Answers[noticeOf(message)]; answer.Price != "" {
			priced++
			assert.Equal(r.t, r.sim.Charge(message).String(), decimal.RequireFromString(answer.Price).String(), "the price of %s", answer.ID)
		}
	}
	r.t.Logf("%d of %d texts have their price", priced, len(e.Messages))
	assert.Positive(r.t, priced)
}

// checkAlarms holds that the customers who were left absent are alarmed, and that nobody is paged for a second text.
func (r *run) checkAlarms(store *ledger.Ledger, v Verdict) {
	status, err := store.Status(r.t.Context())
	require.NoError(r.t, err)
	var counted int64
	for _, group := range status.Untold {
		if group.Reason == notice.Absent {
			counted += group.Count
		}
	}
	assert.EqualValues(r.t, len(v.Untold), counted, "customers whom the status shows as left absent")

	alarmed := false
	for _, a := range alarm.Evaluate(status, alarm.Thresholds{PageCount: 25, PageAge: 45 * time.Minute}) {
		r.t.Logf("at the end, a %s: %s", a.Severity, a.Summary)
		alarmed = alarmed || slices.ContainsFunc(a.Notices, func(s alarm.Selection) bool { return s.Reason == notice.Absent })
	}
	assert.True(r.t, alarmed || len(v.Untold) == 0, "no alarm names the customers left absent: %v", v.Untold)
	assert.Zero(r.t, status.SecondTexts)
}

// story sets a notice's history beside the posts for its phone and the replicas' log lines.
func (r *run) story(store *ledger.Ledger, id string) string {
	const clock = "15:04:05.000"
	record, err := store.Get(r.t.Context(), id)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, event := range record.History {
		lines = append(lines, fmt.Sprintf("%s ledger  %s: %s", event.At.UTC().Format(clock), event.State, event.Note))
	}
	for _, post := range r.sim.Posts(record.To) {
		lines = append(lines, fmt.Sprintf("%s gateway %q fault=%s message=%s", post.ArrivedAt.UTC().Format(clock), post.Body, post.Fault, post.MessageID))
	}
	slices.Sort(lines)
	for _, replica := range r.replicas {
		lines = append(lines, replica.logLines(`"`+id+`"`)...)
	}
	return strings.Join(lines, "\n")
}

// random returns one of the seed's independent streams.
func (r *run) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(r.seed, uint64(stream)+1)) }
