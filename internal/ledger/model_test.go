package ledger_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

func init() {
	// The command line may choose another seed, and more checks.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// post is what really became of one attempt.
type post struct {
	attempt ledger.Attempt
	receipt gateway.Receipt
	failure *gateway.Error
}

// lookup is one that has read the notice and the log, and has not yet acted.
type lookup struct {
	read  *ledger.Entry
	found bool
}

// model is one notice: the world's truth beside the little that the ledger should conclude from it.
type model struct {
	store
	id       string
	contract gateway.Contract

	posts    []post
	messages int  // What the phone received.
	keyVoid  bool // The gateway has forgotten the key.
	lookups  []lookup

	doubts  map[ledger.AttemptID]bool
	stopped bool
	absent  bool
	known   notice.State // The best receipt so far.
}

func (m *model) load(t *rapid.T) *ledger.Entry {
	entry, err := m.Load(m.t.Context(), m.id)
	require.NoError(t, err)
	return entry
}

func (m *model) receipt(state notice.State) gateway.Receipt {
	return gateway.Receipt{MessageID: "SM" + m.id, State: state}
}

func (m *model) learn(state notice.State) {
	if m.known != notice.Delivered && (m.known == "" || state != notice.Accepted) {
		m.known = state
	}
	clear(m.doubts)
}

func (m *model) begin(t *rapid.T) {
	attempt, err := m.tryBegin(m.id, m.contract)
	if _, refused := errors.AsType[ledger.Refusal](err); refused {
		return
	}
	require.NoError(t, err)
	p := post{attempt: attempt, failure: unknown}
	if attempt.Posts {
		require.False(t, m.stopped || m.absent || m.known != "", "posted after it was stopped or closed")
		m.doubts[attempt.ID] = true
		switch fate := rapid.SampledFrom([]string{"reply", "lost reply", "vanish", "vanish", "held", "held", "refused", "5xx"}).Draw(t, "fate"); fate {
		case "held":
			p.failure = held
		case "refused":
			p.failure = &gateway.Error{Class: gateway.Rejected, Detail: "bad number"}
		case "reply", "lost reply", "5xx":
			if m.messages == 0 || m.keyVoid || m.contract.KeyLifetime == 0 {
				m.messages++
			}
			switch fate {
			case "reply":
				p.receipt, p.failure = m.receipt(notice.Accepted), nil
			case "5xx":
				// A 5xx that is never recorded is the stated limit of a keyed gateway, so this one is recorded at once.
				m.keyVoid, p.failure = true, &gateway.Error{Class: gateway.Unknown, Detail: "500", KeyVoid: true}
				m.fail(m.id, attempt, p.failure)
			}
		}
	}
	m.posts = append(m.posts, p)
}

// record tells the ledger of any attempt's outcome: late, or for the second time.
func (m *model) record(t *rapid.T) {
	if len(m.posts) == 0 {
		return
	}
	p := m.posts[len(m.posts)-1-rapid.IntRange(0, len(m.posts)-1).Draw(t, "attempts ago")]
	if p.failure == nil {
		require.NoError(t, m.adopt(m.id, p.receipt.MessageID, p.receipt.State))
		m.learn(notice.Accepted)
		return
	}
	m.fail(m.id, p.attempt, p.failure)
	if p.failure.Class != gateway.Unknown {
		m.stopped = m.stopped || (p.failure.Class == gateway.Rejected && m.doubts[p.attempt.ID])
		delete(m.doubts, p.attempt.ID)
	}
}

func (m *model) callback(t *rapid.T) {
	if m.messages > 0 {
		state := rapid.SampledFrom([]notice.State{notice.Accepted, notice.Undelivered, notice.Delivered}).Draw(t, "status")
		require.NoError(t, m.adopt(m.id, "SM"+m.id, state))
		m.learn(state)
	}
}

// startLookup reads the notice as the reconciler would, and notes whether the log held a message.
func (m *model) startLookup(t *rapid.T) {
	if read := m.load(t); read.State == notice.Unconfirmed {
		m.lookups = append(m.lookups, lookup{read, m.messages > 0})
	}
}

// finishLookup acts on a lookup that may have been overtaken by anything.
func (m *model) finishLookup(t *rapid.T) {
	if len(m.lookups) == 0 {
		return
	}
	chosen := m.lookups[rapid.IntRange(0, len(m.lookups)-1).Draw(t, "lookup")]
	read := chosen.read
	entry := m.change(m.id, func(e *ledger.Entry) {
		switch {
		case chosen.found:
			require.NoError(t, e.Adopt(ledger.Evidence{Receipt: m.receipt(notice.Accepted), Source: ledger.FromLookup, Doubt: read.Doubt()}))
		case read.MayRepost(m.contract):
			e.NewRound(read, m.contract)
		default:
			e.CloseAbsent(read, "", "Absent.")
		}
	})
	if chosen.found && m.doubts[read.Doubt()] {
		m.learn(notice.Accepted)
	}
	if entry.Reason == notice.Absent {
		m.absent = true
		clear(m.doubts)
	}
}

func (m *model) cancel(t *rapid.T) {
	_, err := m.Cancel(m.t.Context(), m.id, "operator")
	if _, refused := errors.AsType[ledger.Refusal](err); !refused {
		require.NoError(t, err)
	}
	m.stopped = true
}

func (m *model) resend(t *rapid.T) {
	_, _, err := m.Resend(m.t.Context(), m.id, "operator")
	require.Equal(t, m.load(t).State.Closed(), err == nil, "a resend comes only from a closed notice: %v", err)
}

// wait lets 40 minutes pass, after which the reconciler sweeps.
func (m *model) wait(t *rapid.T) {
	require.NoError(t, m.exec(`UPDATE sendonce.notice SET version = version + 1, first_post_at = first_post_at - step,
		last_post_at = last_post_at - step, attempt_deadline = attempt_deadline - step, due_at = due_at - step
		FROM (VALUES (interval '40 minutes')) AS time (step) WHERE id = '`+m.id+`'`))
	m.change(m.id, (*ledger.Entry).GiveUpIfOverdue)
}

func (m *model) check(t *rapid.T) {
	require.LessOrEqual(t, m.messages, 1, "texted twice")
	state := m.load(t).State
	switch {
	case m.known != "":
		require.Equal(t, m.known, state)
	case len(m.doubts) > 0:
		require.True(t, state.InDoubt(), "%s, though an attempt is in doubt", state)
	case m.stopped || m.absent:
		require.Equal(t, notice.NotSent, state)
	default:
		require.Equal(t, notice.Pending, state)
	}
	if state == notice.Pending || state == notice.NotSent {
		require.Zero(t, m.messages, "a false answer")
	}
}

func TestAnyOrderOfEventsKeepsThePromises(t *testing.T) {
	b := newBook(t)
	notices, reached := 0, map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		// Most histories are over in a few steps, so each check plays several.
		for range 4 {
			notices++
			m := &model{store: b, id: fmt.Sprint("n", notices), doubts: map[ledger.AttemptID]bool{}}
			m.contract = rapid.SampledFrom([]gateway.Contract{unkeyed, keyed}).Draw(t, "gateway")
			b.offer(m.id, m.id)
			events := []func(*rapid.T){
				m.begin, m.record, m.wait, m.startLookup, m.finishLookup,
				m.begin, m.record, m.wait, m.startLookup, m.finishLookup, m.callback, m.resend, m.cancel,
			}
			for range 24 {
				events[rapid.IntRange(0, 999).Draw(t, "event")%len(events)](t)
				m.check(t)
			}
			entry := m.load(t)
			reached[string(entry.State)], reached[string(entry.Reason)] = true, true
		}
	})
	for _, end := range []string{"unconfirmed", "accepted", "delivered", "undelivered", "absent", "rejected", "canceled"} {
		require.True(t, reached[end], "no history ended %s", end)
	}

	status, err := b.Status(t.Context())
	require.NoError(t, err)
	for _, state := range notice.States() {
		count, err := b.Count(t.Context(), ledger.Filter{State: state})
		require.NoError(t, err)
		require.Equal(t, count, status.Counts[state], "the tally of %s", state)
	}
}
