package lifecycle_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func init() {
	// The command line may choose another seed, and more checks.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
}

// post is what really became of one attempt.
type post struct {
	id      string
	attempt lifecycle.Attempt
	receipt gateway.Receipt
	failure *gateway.Error
}

// lookup is one that has read the notice and the log, and has not yet acted.
type lookup struct {
	read  *lifecycle.Entry
	found bool
}

// truth is what really happened to one notice, beside the little that the rules should conclude from it.
type truth struct {
	messages int
	dropped  bool // The gateway never passed its message on.
	keyVoid  bool // The gateway has forgotten the key.

	doubts  map[lifecycle.AttemptID]bool
	stopped bool
	absent  bool
	known   notice.State // The best receipt so far.
}

// model is one customer, whose notice the machine may resend, or follow with a mail.
type model struct {
	*memory
	contract gateway.Contract
	fates    []string
	truths   map[string]*truth
	posts    []post
	lookups  []lookup
	canceled int // The length of the chain when an operator canceled it.
}

func (m *model) truth(id string) *truth {
	if m.truths[id] == nil {
		m.truths[id] = &truth{doubts: map[lifecycle.AttemptID]bool{}}
	}
	return m.truths[id]
}

func (w *truth) learn(state notice.State) {
	if w.known != notice.Delivered && (w.known == "" || state != notice.Accepted) {
		w.known = state
	}
	clear(w.doubts)
}

func (m *model) begin(t *rapid.T) {
	id := m.chain.Last().ID
	if m.chain.Last().ByEmail() {
		m.postMail(t, id)
		return
	}
	p, w := post{id: id, failure: unknown}, m.truth(id)
	var err error
	m.change(id, func(e *lifecycle.Entry) { p.attempt, err = e.Begin(m.contract, 1, true) })
	if _, refused := errors.AsType[lifecycle.Refusal](err); refused {
		return
	}
	if p.attempt.Posts {
		require.False(t, w.stopped || w.absent || w.known != "", "posted after it was stopped or closed")
		w.doubts[p.attempt.ID] = true
		switch fate := rapid.SampledFrom(m.fates).Draw(t, "fate"); fate {
		case "held":
			p.failure = held
		case "refused":
			p.failure = &gateway.Error{Class: gateway.Rejected, Detail: "bad number"}
		case "reply", "overflow", "lost reply", "5xx":
			if w.messages == 0 || w.keyVoid || m.contract.KeyLifetime == 0 {
				w.messages++
				w.dropped = fate == "overflow"
			}
			switch fate {
			case "reply", "overflow":
				p.receipt, p.failure = receipt(id, notice.Accepted), nil
			case "5xx":
				// A 5xx that is never recorded is the stated limit of a keyed gateway, so this one is recorded at once.
				w.keyVoid, p.failure = true, &gateway.Error{Class: gateway.Unknown, Detail: "500", KeyVoid: true}
				m.fail(id, p.attempt, p.failure)
			}
		}
	}
	m.posts = append(m.posts, p)
}

// postMail is begin for a mail, whose server has no key and no log.
func (m *model) postMail(t *rapid.T, id string) {
	attempt, err := m.beginMail(id)
	if err != nil {
		return
	}
	p, w := post{id: id, attempt: attempt, failure: unknown}, m.truth(id)
	require.False(t, w.stopped || w.known != "" || len(w.doubts) > 0, "mailed after it was stopped, or may have gone")
	for _, earlier := range m.chain.Notices[:len(m.chain.Notices)-1] {
		require.Contains(t, []notice.State{notice.NotSent, notice.Undelivered}, earlier.State, "mailed, though a text may arrive")
	}
	w.doubts[attempt.ID] = true
	switch rapid.SampledFrom([]string{"held", "vanish", "lost reply", "reply", "refused"}).Draw(t, "the mail's fate") {
	case "held":
		p.failure = held
	case "refused":
		p.failure = rejected
	case "lost reply":
		w.messages++
	case "reply":
		w.messages++
		p.receipt, p.failure = mailReceipt(id), nil
	}
	m.posts = append(m.posts, p)
}

// record tells the rules of any attempt's outcome: late, or for the second time.
func (m *model) record(t *rapid.T) {
	if len(m.posts) == 0 {
		return
	}
	p := m.posts[len(m.posts)-1-rapid.IntRange(0, len(m.posts)-1).Draw(t, "attempts ago")]
	w := m.truth(p.id)
	if p.failure == nil {
		if p.attempt.Unlogged {
			m.change(p.id, func(e *lifecycle.Entry) { require.NoError(t, e.AcceptMail(p.receipt)) })
		} else {
			m.adopt(p.id, p.receipt)
		}
		w.learn(notice.Accepted)
		return
	}
	m.fail(p.id, p.attempt, p.failure)
	if p.failure.Class != gateway.Unknown {
		w.stopped = w.stopped || (p.failure.Class == gateway.Rejected && w.doubts[p.attempt.ID])
		delete(w.doubts, p.attempt.ID)
	}
}

func (m *model) callback(t *rapid.T) {
	id := rapid.SampledFrom(m.chain.Notices).Draw(t, "notice").ID
	w := m.truth(id)
	if w.messages == 0 || m.chain.Find(id).ByEmail() {
		return
	}
	status := receipt(id, rapid.SampledFrom([]notice.State{notice.Accepted, notice.Undelivered, notice.Delivered}).Draw(t, "status"))
	if w.dropped && status.State != notice.Accepted {
		status = overflowed(id)
	}
	m.adopt(id, status)
	if last := m.chain.Last(); status.State == notice.Delivered && w.known != notice.Delivered && last.ID != id {
		m.truth(last.ID).stopped = true
	}
	w.learn(status.State)
}

// startLookup reads the notice as the reconciler would, and notes whether the log held a message.
func (m *model) startLookup(*rapid.T) {
	if read := m.read(m.chain.Last().ID); !read.ByEmail() && read.State == notice.Unconfirmed {
		m.lookups = append(m.lookups, lookup{read, m.truth(read.ID).messages > 0})
	}
}

// finishLookup acts on a lookup that may have been overtaken by anything.
func (m *model) finishLookup(t *rapid.T) {
	if len(m.lookups) == 0 {
		return
	}
	chosen := m.lookups[len(m.lookups)-1-rapid.IntRange(0, len(m.lookups)-1).Draw(t, "lookups ago")]
	read, w := chosen.read, m.truth(chosen.read.ID)
	entry := m.change(read.ID, func(e *lifecycle.Entry) {
		switch {
		case chosen.found:
			require.NoError(t, e.Adopt(lifecycle.Evidence{Receipt: receipt(e.ID, notice.Accepted), Source: lifecycle.FromLookup, Doubt: read.Doubt()}))
		case read.MayRepost(m.contract):
			e.NewRound(read, m.contract)
		default:
			e.CloseAbsent(read, lifecycle.Proved, "", "Absent.")
		}
	})
	if chosen.found && w.doubts[read.Doubt()] {
		w.learn(notice.Accepted)
	}
	if entry.Absence != "" {
		w.absent = true
		clear(w.doubts)
	}
}

func (m *model) cancel(*rapid.T) {
	if last := m.chain.Last(); last.MayCancel() == nil && last.MessageID == "" {
		m.change(last.ID, func(e *lifecycle.Entry) { require.NoError(m.t, e.Cancel("operator")) })
		m.truth(last.ID).stopped, m.canceled = true, len(m.chain.Notices)
	}
}

// wait lets 40 minutes pass, after which the reconciler sweeps and looks.
func (m *model) wait(t *rapid.T) {
	m.now = m.now.Add(40 * time.Minute)
	m.change(m.chain.Last().ID, (*lifecycle.Entry).GiveUpIfOverdue)
	m.startLookup(t)
}

func (m *model) check(t *rapid.T) {
	texts, mails := 0, 0
	for i, e := range m.chain.Notices {
		w := m.truth(e.ID)
		if e.ByEmail() {
			mails += w.messages
			require.Equal(t, m.chain.Last(), e, "a mail has a successor")
			require.True(t, e.State == notice.Sending || e.DueAt.IsZero(), "the reconciler would look a mail up")
		} else {
			require.Equal(t, i, e.AutoResend)
			if !w.dropped {
				texts += w.messages
			}
		}
		switch {
		case w.known != "":
			require.Equal(t, w.known, e.State)
		case len(w.doubts) > 0:
			require.True(t, e.State.InDoubt(), "%s, though an attempt is in doubt", e.State)
		case w.stopped || w.absent:
			require.Equal(t, notice.NotSent, e.State)
		default:
			require.Equal(t, notice.Pending, e.State)
		}
		if e.State == notice.Pending || e.State == notice.NotSent {
			require.Zero(t, w.messages, "a false answer")
		}
		require.LessOrEqual(t, w.messages, 1, "one notice has two messages")
		require.True(t, e.State.Closed() || e == m.chain.Last(), "an open notice has a successor")
	}
	require.LessOrEqual(t, texts, 1, "texted twice")
	require.LessOrEqual(t, mails, 1, "mailed twice")
	last := m.chain.Last()
	if m.canceled > 0 {
		require.Len(t, m.chain.Notices, m.canceled, "a canceled notice was resent")
		require.True(t, last.Reason == notice.Canceled || last.MessageID != "")
	}
	if last.Reason == notice.Absent {
		require.Equal(t, timing.AutoResends, last.AutoResend, "the customer is untold, with resends left")
	}
	if failed := last.State == notice.Undelivered || last.State == notice.NotSent; failed && last.Email != "" && m.canceled == 0 {
		require.True(t, last.ByEmail(), "the customer is untold, and has an address")
	}
}

func TestAnyOrderOfEventsKeepsThePromises(t *testing.T) {
	reached := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		m := &model{memory: newMemory(t), truths: map[string]*truth{}}
		m.contract = rapid.SampledFrom([]gateway.Contract{unkeyed, keyed}).Draw(t, "gateway")
		switch first := m.chain.Last(); rapid.SampledFrom([]string{"number", "both", "both", "address"}).Draw(t, "the customer has") {
		case "both":
			first.Email = address
		case "address":
			first.To, first.Email, first.Channel = "", address, notice.Email
		}
		// Only a gateway that loses nearly everything spends all the resends.
		m.fates = []string{"vanish", "held", "lost reply", "reply", "overflow", "refused", "5xx"}[:rapid.IntRange(1, 7).Draw(t, "fates")]
		events := []func(*rapid.T){m.startLookup}
		for range 3 {
			events = append(events, m.begin, m.record, m.wait, m.finishLookup, m.callback)
		}
		if rapid.Bool().Draw(t, "an operator cancels") {
			events = append(events, m.cancel)
		}
		for range 60 {
			events[rapid.IntRange(0, 999).Draw(t, "event")%len(events)](t)
			m.check(t)
		}
		last := m.chain.Last()
		reached[string(last.State)], reached[string(last.Reason)], reached[fmt.Sprint(last.AutoResend, " resends")] = true, true, true
		if last.ByEmail() {
			reached[fmt.Sprint("a mail ", last.State)], reached[fmt.Sprint("a mail as notice ", len(m.chain.Notices))] = true, true
			reached["a mail superseded"] = reached["a mail superseded"] || last.Superseded
		}
	})
	for _, end := range []string{
		"unconfirmed", "accepted", "delivered", "undelivered", "absent", "rejected", "canceled", "2 resends",
		"a mail accepted", "a mail unconfirmed", "a mail not_sent", "a mail superseded", "a mail as notice 1", "a mail as notice 2", "a mail as notice 4",
	} {
		require.True(t, reached[end], "no history ended %s", end)
	}
}
