package explorer

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

type phase int

const (
	hasRead phase = iota
	hasBegun
	hasAnswer
)

// job is a worker between two of its commits.
type job struct {
	phase phase
	// read is the notice before the attempt, and mirrored the same from the mirror.
	read, mirrored *lifecycle.Entry
	stale          bool
	attempt        lifecycle.Attempt
	receipt        gateway.Receipt
	failure        *gateway.Error
}

var (
	timedOut = &gateway.Error{Class: gateway.Unknown, Detail: "timed out"}
	broke    = &gateway.Error{Class: gateway.Unknown, Detail: "500", KeyVoid: true}
	held     = &gateway.Error{Class: gateway.Held, Detail: "throttled"}
	refused  = &gateway.Error{Class: gateway.Rejected, Detail: "bad number", Fault: gateway.FaultRecipient}
)

func (w *world) workerSteps() (steps []step) {
	for _, r := range w.rows {
		if id := r.ID; len(w.jobs) < workers && w.standing.Halt == "" && (r.State == notice.Pending || r.State == notice.Sending) {
			var twice troubles
			if slices.ContainsFunc(w.jobs, func(j job) bool { return j.read.ID == id && (j.phase == hasRead || j.attempt.ID == r.Current) }) {
				twice = processes
			}
			steps = append(steps, step{"a worker reads " + id, twice, func(w *world) { w.screen(id) }})
		}
	}
	for i, j := range w.jobs {
		id := j.read.ID
		switch j.phase {
		case hasRead:
			steps = append(steps, step{"a worker begins an attempt of " + id, 0, func(w *world) { w.begin(i) }})
			continue
		case hasBegun:
			steps = append(steps, w.answers(i)...)
		case hasAnswer:
			steps = append(steps, step{"a worker records its answer for " + id, 0, func(w *world) { w.record(w.end(i)) }})
		}
		steps = append(steps, step{"a worker of " + id + " crashes", processes, func(w *world) {
			if w.end(i); !w.has(doubtFirst) {
				w.row(id).Entry = j.read
			}
		}})
	}
	return steps
}

func (w *world) end(i int) job {
	j := w.jobs[i]
	w.jobs = slices.Delete(w.jobs, i, i+1)
	return j
}

// screen applies the rules as the worker does, and keeps a notice that is due for an attempt.
func (w *world) screen(id string) {
	if read := w.read(id); read.MustLookInGap() {
		if !read.InFlight() {
			w.settleGap(read)
		}
		return
	}
	var wait time.Duration
	w.change(id, func(e *lifecycle.Entry) {
		e.StopIfUnwanted(false)
		e.HonourOptOuts(optout.SenderOf(w.contract()))
		if e.GiveUpOnMail(); !e.ByEmail() {
			e.GiveUpIfStuck(w.contract())
		}
		if wait = e.AwaitTurn(); wait == 0 {
			wait = e.WaitOutSuspension(&lifecycle.Chain{Suspended: w.suspended})
		}
	})
	e := w.read(id)
	if e.State == notice.Pending && wait == 0 || e.State == notice.Sending && !e.InFlight() {
		if e.State == notice.Pending {
			w.judgeTurn(w.row(id))
		}
		j := job{read: e}
		if w.mirror != nil {
			j.mirrored = w.mirror.load(id)
		}
		w.jobs = append(w.jobs, j)
	}
}

func (w *world) begin(i int) {
	j := &w.jobs[i]
	if j.read.State == notice.Pending && w.atDailyLimit() {
		w.end(i)
		return
	}
	w.attempts++
	begin := func(e *lifecycle.Entry) (err error) {
		contract := w.contract()
		if e.WordMail(lifecycle.Mail{}); e.ByEmail() {
			contract = lifecycle.MailContract()
		}
		e.Take(lifecycle.Default)
		if j.attempt, err = e.Begin(contract, e.JobID, true); err == nil {
			w.renumber(e, &j.attempt)
		}
		return err
	}
	err, told := ledger.ErrStale, w.told(j.read.ID)
	if !j.stale || !w.has(version) {
		err = w.apply(j.read.ID, func(_ *lifecycle.Chain, e *lifecycle.Entry) error {
			*e = *j.read
			e.Synced(w.now)
			return begin(e)
		})
	}
	if w.mirror != nil {
		w.mirror.save(j.mirrored, begin, err)
	}
	if err != nil {
		w.end(i)
		return
	}
	j.phase, j.stale = hasBegun, false
	if j.attempt.Posts {
		w.require(j.attempt.Unlogged || j.read.To != number || !w.stoppedBy(optout.ByReply) && !w.stoppedBy(optout.ByOperator), noTextAfterStop)
		w.require(!told || w.row(j.read.ID).knowing, needlessPost)
	}
}

// renumber replaces an attempt's random id, so that the mirror's is the same.
func (w *world) renumber(e *lifecycle.Entry, attempt *lifecycle.Attempt) {
	if attempt.ID = 2*w.attempts + 1; !w.has(freshAttempts) {
		attempt.ID = lifecycle.AttemptID(2*e.Attempts + 1)
	}
	if e.Current = attempt.ID; attempt.Posts {
		e.Doubts[len(e.Doubts)-1] = attempt.ID
	}
}

// answers are what may come of a job's call.
func (w *world) answers(i int) []step {
	e := w.jobs[i].read
	answer := func(name string, trouble troubles, failure *gateway.Error, act func(*world, *job)) step {
		return step{e.ID + name, trouble, func(w *world) {
			j := &w.jobs[i]
			if j.phase, j.failure = hasAnswer, failure; act != nil {
				act(w, j)
			}
		}}
	}
	if !w.jobs[i].attempt.Posts {
		return []step{answer(" is looked for by its worker", 0, nil, func(w *world, j *job) {
			if j.receipt = w.find(e, e.ID); j.receipt.MessageID == "" {
				j.failure = timedOut
			}
		})}
	}
	post := message{author: e.ID, content: content{e.To, e.Text}, mail: e.ByEmail()}
	steps := []step{
		answer(" is posted and taken", 0, nil, func(w *world, j *job) { j.receipt = w.receipt(w.take(post), notice.Accepted) }),
		answer(" is posted and taken, but the answer is lost", posts, timedOut, func(w *world, _ *job) { w.take(post) }),
		answer(" is posted, and the request vanishes", posts, timedOut, nil),
		answer(" is posted and held", posts, held, nil),
		answer(" is posted and refused", posts, refused, nil),
	}
	if !post.mail {
		steps = append(steps, answer(" is posted, and times out on its way", posts, timedOut, func(w *world, _ *job) { w.late = append(w.late, post) }))
	}
	if w.keyed && !post.mail && len(w.late) == 0 {
		// The stated limit of a keyed gateway is an answer of this kind that is never recorded, or that an earlier post outlives.
		steps = append(steps, answer(" is posted and taken, but the gateway breaks and forgets its key", posts, broke, func(w *world, j *job) {
			at := w.take(post)
			if w.messages[at].keyVoid = true; !w.has(keyCovers) {
				j.failure = timedOut
			}
			w.record(w.end(i))
		}))
	}
	return steps
}

func (w *world) record(j job) {
	failure := j.failure
	if failure == nil {
		err := w.try(j.read.ID, func(e *lifecycle.Entry) error {
			switch {
			case j.attempt.Unlogged:
				return e.AcceptMail(j.receipt)
			case j.attempt.Posts:
				return e.Adopt(lifecycle.Evidence{Receipt: j.receipt, Source: lifecycle.FromReply})
			}
			return e.Adopt(lifecycle.Evidence{Receipt: j.receipt, Source: lifecycle.FromLookup, Doubt: j.attempt.Doubt})
		})
		if !errors.Is(err, lifecycle.ErrBadReceipt) {
			return
		}
		failure = broke
	}
	if failure == timedOut && !w.has(timeoutDoubts) {
		failure = held
	}
	w.change(j.read.ID, func(e *lifecycle.Entry) {
		e.Fail(j.attempt, failure, gateway.ShouldRetry(failure))
		if !w.has(stickyDoubt) {
			e.Fail(lifecycle.Attempt{ID: j.attempt.Doubt}, failure, true)
		}
	})
}

// take has the gateway act on a post, and returns the place of its message.
func (w *world) take(post message) int {
	for i, m := range w.messages {
		if w.keyed && !post.mail && !m.mail && m.author == post.author && !m.keyVoid && w.now.Sub(m.at) < keyLifetime {
			return i
		}
	}
	w.judgePost(post)
	w.judgeLimit(post)
	w.judgeDay()
	post.at = w.now
	w.messages = append(w.messages, post)
	return len(w.messages) - 1
}

func messageID(place int) string { return "SM" + strconv.Itoa(place) }

func (w *world) receipt(place int, state notice.State) gateway.Receipt {
	receipt := gateway.Receipt{MessageID: messageID(place), State: state}
	switch state {
	case "":
		receipt.State = notice.Accepted
	case notice.Undelivered:
		if receipt.Fault = gateway.FaultCarrier; w.messages[place].dropped {
			receipt.Fault = gateway.FaultRate
		}
	}
	return receipt
}

// find returns the oldest match in the log that no other notice owns: by those keys, or else by number and text.
func (w *world) find(e *lifecycle.Entry, keys ...string) gateway.Receipt {
	for i, m := range w.messages {
		owner, author := w.owner(messageID(i)), w.row(m.author)
		switch {
		case w.lagging, m.mail, owner != nil && owner.ID != e.ID && w.has(oneOwner):
		case author != nil && author.ID != e.ID && (author.Absence != "" || e.Absence != ""): // Where one twin stands absent, the nearer post wins.
		case w.keyed && slices.Contains(keys, m.author), !w.keyed && m.content == content{e.To, e.Text}:
			return w.receipt(i, m.fate)
		}
	}
	return gateway.Receipt{}
}

func (w *world) gatewaySteps() (steps []step) {
	for i, m := range w.messages {
		report := func(name string, trouble troubles, state notice.State, dropped bool) {
			steps = append(steps, step{"a callback says that the text of " + m.author + name, trouble, func(w *world) {
				if state != notice.Accepted {
					w.messages[i].fate, w.messages[i].dropped = state, dropped
					w.risked = w.risked || m.fate == notice.Undelivered && state == notice.Delivered
				}
				_ = w.try(m.author, func(e *lifecycle.Entry) error {
					return e.Adopt(lifecycle.Evidence{Receipt: w.receipt(i, state), Source: lifecycle.FromCallback})
				})
			}})
		}
		if m.mail {
			continue
		}
		switch report(" was taken", 0, notice.Accepted, false); {
		case m.fate == "":
			report(" arrived", 0, notice.Delivered, false)
			report(" did not arrive", carriers, notice.Undelivered, false)
			report(" was dropped from a full queue", carriers, notice.Undelivered, true)
		case m.fate == notice.Undelivered && !m.dropped:
			report(" arrived after all", carriers, notice.Delivered, false)
			fallthrough
		default:
			report(" is as it said before", 0, m.fate, m.dropped)
		}
	}
	if len(w.late) > 0 {
		steps = append(steps, step{"the gateway takes the late post of " + w.late[0].author, 0, (*world).land})
	}
	var frozen troubles
	if len(w.jobs) > 0 {
		frozen = processes
	}
	steps = append(steps, step{"the settle time passes", frozen, func(w *world) { w.wait(tick) }}, step{"two days pass", processes, func(w *world) {
		w.wait(expireAfter)
		w.suspended = false
	}})
	if w.lagging {
		return append(steps, step{"the log is up to date again", 0, func(w *world) { w.lagging = false }})
	}
	// A catch-up assumes that the log lists what was forgotten.
	if w.backup == nil && !w.rolledBack() {
		steps = append(steps, step{"the log begins to lag", posts, func(w *world) { w.lagging = true }})
	}
	return steps
}

func (w *world) land() {
	w.take(w.late[0])
	w.late = w.late[1:]
}

// wait keeps the assumptions of absent: the gateway acts on a request soon, and no worker posts long after its last look at the clock.
func (w *world) wait(d time.Duration) {
	for len(w.late) > 0 {
		w.land()
	}
	w.jobs = slices.DeleteFunc(w.jobs, func(j job) bool { return j.phase == hasRead })
	for i, j := range w.jobs {
		if j.phase == hasBegun && w.has(deadline) {
			w.jobs[i].phase, w.jobs[i].failure = hasAnswer, held
		}
	}
	w.pass(d)
}

// lookup is the reconciler between its read of a notice, its search of the log and its write. A step replaces it.
type lookup struct {
	read                            *lifecycle.Entry
	mayRepost, searched, controlled bool
	found                           gateway.Receipt
}

func (w *world) reconcilerSteps() (steps []step) {
	switch l := w.lookup; {
	case !w.has(reconciler) || w.standing.Halt != "":
		return nil
	case l != nil && l.searched:
		return []step{{"the reconciler acts on its lookup of " + l.read.ID, 0, (*world).decide}}
	case l != nil:
		return []step{{"the reconciler searches the log for " + l.read.ID, 0, func(w *world) {
			w.lookup = &lookup{l.read, l.mayRepost, true, !w.lagging || !w.has(control), w.find(l.read, l.read.ID)}
		}}}
	}
	for _, r := range w.rows {
		switch id := r.ID; {
		case r.State == notice.Sending && !w.now.Before(r.DueAt):
			steps = append(steps, step{"the reconciler gives up on the job of " + id, 0, func(w *world) { w.change(id, (*lifecycle.Entry).GiveUpIfOverdue) }})
		case r.State == notice.Unconfirmed || r.Absence == lifecycle.Declared && r.MayRecheck():
			steps = append(steps, step{"the reconciler reads " + id, 0, func(w *world) {
				if read := w.read(id); read.MustLookInGap() {
					w.settleGap(read)
				} else if !read.ByEmail() {
					w.lookup = &lookup{read: read, mayRepost: read.MayRepost(w.contract())}
				}
			}})
		}
	}
	return steps
}

func (w *world) decide() {
	l := w.lookup
	w.lookup = nil
	switch evidence := (lifecycle.Evidence{Receipt: l.found, Source: lifecycle.FromLookup}); {
	case l.found.MessageID != "":
		if w.has(sameDoubt) {
			evidence.Doubt = l.read.Doubt()
		}
		_ = w.try(l.read.ID, func(e *lifecycle.Entry) error { return e.Adopt(evidence) })
	case l.read.State != notice.Unconfirmed:
	case l.mayRepost:
		w.change(l.read.ID, func(e *lifecycle.Entry) {
			e.StopIfUnwanted(false)
			e.NewRound(l.read, w.contract())
		})
	case l.controlled && l.read.Settled():
		w.change(l.read.ID, func(e *lifecycle.Entry) {
			read := l.read
			if e.StopIfUnwanted(false); !w.has(samePosts) {
				read = e
			}
			e.CloseAbsent(read, lifecycle.Proved, "", "Absent.")
		})
	}
}

// settleGap is lookup.Gaps.Settle.
func (w *world) settleGap(read *lifecycle.Entry) {
	switch found := w.find(read, append(read.LaterIDs(max(w.autoResends, 1)), read.ID)...); {
	case read.Gap != nil && read.ByEmail():
		w.change(read.ID, (*lifecycle.Entry).LoseInGap)
	case read.Gap != nil && found.MessageID == "" && w.resembles(read):
		w.change(read.ID, func(e *lifecycle.Entry) {
			e.DoubtGap(read, lifecycle.Default, w.contract(), "a message may be its own")
		})
	case read.Gap == nil || found.MessageID == "":
		w.change(read.ID, func(e *lifecycle.Entry) { e.ClearGap(read) })
	case !w.twinInDoubt(read):
		_ = w.try(read.ID, func(e *lifecycle.Entry) error {
			return e.AdoptThrough(lifecycle.Default, w.contract(), lifecycle.Evidence{Receipt: found, Source: lifecycle.FromGap})
		})
	}
}
