package flow_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

const (
	attemptTimeout = 2 * time.Second
	readTimeout    = 5 * attemptTimeout
	maxPermitWait  = 10 * time.Second
	ms             = time.Millisecond
)

var (
	epoch       = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	noAnswer    = &gateway.Error{Class: gateway.Unknown, Detail: "no answer"}
	tooMany     = &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "too many requests"}
	waitASecond = &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "too many requests", RetryAfter: time.Second}
)

// reply is what the model's gateway does with one post.
type reply struct {
	after   time.Duration
	failure *gateway.Error
	// foundAfter is how long after a failure a lookup finds the message. Zero is for none.
	foundAfter time.Duration
	// overflows drops an accepted message.
	overflows bool
}

// world runs processes against a model of a gateway, in virtual time.
type world struct {
	random  *rand.Rand
	now     time.Duration
	events  []event
	gateway func() reply
	// read is how the breaker's read ends. Nil is always well.
	read     func() reply
	replicas []*replica
	// stalledUntil holds every commit back until then, so that the posts behind them arrive at once.
	stalledUntil time.Duration

	waiting             []string
	offered             int
	posts, texts, lost  int
	overflowed          []time.Time
	lastText            time.Duration
	everOpen, everHolds bool
}

type event struct {
	at time.Duration
	do func()
}

type job struct {
	noticeID string
	since    time.Duration
}

type replica struct {
	*flow.Route
	// River hands each replica as many jobs as it has workers, and no other replica can take those.
	idleWorkers   int
	jobs          []job
	wakeAt        time.Time
	overflowsRead int
}

func newWorld(seed uint64, replicas, concurrency int) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0))}
	for range replicas {
		r := &replica{Route: flow.NewRoute(concurrency, 0), idleWorkers: concurrency}
		w.replicas = append(w.replicas, r)
		w.every(250*ms, func() { w.probe(r) })
		w.every(time.Second, func() {
			r.Overflowed(w.clock(), w.overflowed[r.overflowsRead:])
			r.overflowsRead = len(w.overflowed)
		})
	}
	return w
}

func (w *world) clock() time.Time { return epoch.Add(w.now) }

func (w *world) after(delay time.Duration, do func()) {
	at := w.now + delay
	i, _ := slices.BinarySearchFunc(w.events, at+1, func(e event, at time.Duration) int { return int(e.at - at) })
	w.events = slices.Insert(w.events, i, event{at, do})
}

func (w *world) every(period time.Duration, do func()) {
	w.after(w.about(period), func() { do(); w.every(period, do) })
}

// about is within a tenth of d.
func (w *world) about(d time.Duration) time.Duration {
	return time.Duration(float64(d) * (0.9 + 0.2*w.random.Float64()))
}

func (w *world) offer(count int) {
	for range count {
		w.offered++
		w.waiting = append(w.waiting, strconv.Itoa(w.offered))
	}
}

// drain runs until every notice has ended, or for an hour.
func (w *world) drain() {
	w.runWhile(func() bool { return w.texts+w.lost < w.offered && w.now < time.Hour })
}

func (w *world) runFor(d time.Duration) {
	end := w.now + d
	w.runWhile(func() bool { return w.now < end })
}

func (w *world) runWhile(goOn func() bool) {
	for goOn() {
		for _, i := range w.random.Perm(len(w.replicas)) {
			w.startPosts(w.replicas[i])
		}
		next := w.events[0]
		w.events, w.now = w.events[1:], next.at
		next.do()
	}
}

func (w *world) probe(r *replica) {
	if r.StartRead(w.clock()) {
		answer := reply{after: 100 * ms}
		if w.read != nil {
			answer = w.read()
		}
		w.after(min(answer.after, readTimeout), func() { r.EndRead(w.clock(), answer.failure) })
	}
	state := r.State(w.clock())
	w.everOpen, w.everHolds = w.everOpen || state.Open, w.everHolds || state.Hold != ""
}

func (w *world) startPosts(r *replica) {
	for ; len(r.jobs) > 0 && w.now-r.jobs[0].since > maxPermitWait; r.idleWorkers++ {
		w.waiting, r.jobs = append(w.waiting, r.jobs[0].noticeID), r.jobs[1:]
	}
	for ; len(w.waiting) > 0 && r.idleWorkers > 0; r.idleWorkers-- {
		r.jobs, w.waiting = append(r.jobs, job{w.waiting[0], w.now}), w.waiting[1:]
	}
	for len(r.jobs) > 0 {
		post, due := r.Start(w.clock(), true)
		if post == nil {
			if !due.IsZero() && (due.Before(r.wakeAt) || !r.wakeAt.After(w.clock())) {
				r.wakeAt = due
				w.after(due.Sub(w.clock()), func() {})
			}
			return
		}
		id := r.jobs[0].noticeID
		r.jobs = r.jobs[1:]
		// The commit before the post takes a varying time, so posts arrive a little out of order.
		w.after(max(w.stalledUntil-w.now, 0)+time.Duration(w.random.Int64N(int64(10*ms))), func() { w.arrive(r, post, id) })
	}
}

func (w *world) arrive(r *replica, post *flow.Post, id string) {
	w.posts++
	answer := w.gateway()
	w.after(min(answer.after, attemptTimeout), func() {
		r.idleWorkers++
		held := answer.failure != nil && answer.failure.Class == gateway.Held
		r.End(w.clock(), post, flow.Result{
			NoticeID: id, To: id, Receipt: answer.failure == nil, InDoubt: answer.failure != nil && !held, Failure: answer.failure,
		})
		switch accepted := w.clock(); {
		case held:
			// The notice waits for a second, and then for River's poll.
			w.after(time.Second+w.about(125*ms), func() { w.waiting = append(w.waiting, id) })
		case answer.overflows:
			w.lost++
			w.after(200*ms, func() { w.overflowed = append(w.overflowed, accepted) })
		case answer.failure == nil:
			w.texts, w.lastText = w.texts+1, w.now
		case answer.foundAfter > 0:
			w.texts, w.lastText = w.texts+1, w.now
			w.after(answer.foundAfter, func() { r.Found(w.clock(), id) })
		default:
			w.lost++
		}
	})
}

func (w *world) speed() float64      { return float64(w.texts) / w.lastText.Seconds() }
func (w *world) postsAText() float64 { return float64(w.posts) / float64(w.texts) }

// bucket allows rate posts a second, and burst at once.
func (w *world) bucket(rate, burst float64) (allow func() bool) {
	tokens, at := burst, w.now
	return func() bool {
		tokens, at = min(tokens+rate*(w.now-at).Seconds(), burst), w.now
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}
}

// window allows rate posts in each second of the clock.
func (w *world) window(rate int) (allow func() bool) {
	phase, second, count := time.Duration(w.random.Int64N(int64(time.Second))), time.Duration(0), 0
	return func() bool {
		if this := (w.now + phase).Truncate(time.Second); this != second {
			second, count = this, 0
		}
		count++
		return count <= rate
	}
}

// concurrent allows that many posts at once, each of which takes latency.
func (w *world) concurrent(most int, latency time.Duration) (allow func() bool) {
	inFlight := 0
	return func() bool {
		if inFlight == most {
			return false
		}
		inFlight++
		w.after(w.about(latency), func() { inFlight-- })
		return true
	}
}

// limit makes the gateway refuse what allow does not.
func (w *world) limit(allow func() bool, latency time.Duration, refusal reply) {
	w.gateway = func() reply {
		if allow() {
			return reply{after: w.about(latency)}
		}
		return reply{after: w.about(refusal.after), failure: refusal.failure}
	}
}
