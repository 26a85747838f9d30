package lifecycle_test

import (
	"cmp"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

var (
	timing = lifecycle.Timing{
		Attempts: 3, AttemptTimeout: time.Minute, ReconcileEvery: 15 * time.Second, Settle: 30 * time.Minute,
		ExpireAfter: 48 * time.Hour, AutoResends: 2,
	}

	unkeyed = gateway.Contract{Name: "unkeyed", Account: "a"}
	keyed   = gateway.Contract{Name: "keyed", Account: "a", KeyLifetime: 3 * time.Hour}

	unknown = &gateway.Error{Class: gateway.Unknown, Detail: "timed out"}
)

func receipt(state notice.State) gateway.Receipt {
	return gateway.Receipt{MessageID: "SMa", State: state}
}

func overflowed() gateway.Receipt {
	return gateway.Receipt{MessageID: "SMa", State: notice.Undelivered, Fault: gateway.FaultRate}
}

// memory keeps one chain as the ledger would, on a clock that the test moves. Its first notice is "a".
type memory struct {
	t     require.TestingT
	chain lifecycle.Chain
	now   time.Time
}

func newMemory(t require.TestingT) *memory {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	first := &lifecycle.Entry{ID: "a", To: "+12025550142", Text: "Shipped.", State: notice.Pending, FreshFrom: now, ReadyAt: now, Timing: &timing}
	return &memory{t: t, chain: lifecycle.Chain{Notices: []*lifecycle.Entry{first}}, now: now}
}

func (m *memory) read(id string) *lifecycle.Entry {
	for _, e := range m.chain.Notices {
		e.Synced(m.now)
	}
	return new(*m.chain.Find(id))
}

func (m *memory) change(id string, change func(*lifecycle.Entry)) *lifecycle.Entry {
	m.read(id)
	entry := m.chain.Find(id)
	change(entry)
	m.chain.Follow(entry)
	for _, e := range m.chain.Notices {
		was := e.Unsaved.Was.State
		require.True(m.t, e.State == was || lifecycle.MayFollow(was, e.State), "%s may not follow %s", e.State, was)
		if e.Unsaved.Posting {
			e.FirstPost, e.LastPost = cmp.Or(e.FirstPost, m.now), m.now
		}
	}
	return entry
}

func (m *memory) fail(id string, attempt lifecycle.Attempt, failure *gateway.Error) {
	m.change(id, func(e *lifecycle.Entry) { e.Fail(attempt, failure, gateway.ShouldRetry(failure)) })
}

func (m *memory) adopt(receipt gateway.Receipt) {
	m.change("a", func(e *lifecycle.Entry) {
		require.NoError(m.t, e.Adopt(lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromCallback}))
	})
}

// vanish posts the notice, and lets the settle time pass with no receipt.
func (m *memory) vanish(id string) {
	m.change(id, func(e *lifecycle.Entry) {
		_, err := e.Begin(unkeyed, 1, true)
		require.NoError(m.t, err)
	})
	m.now = m.now.Add(timing.Settle)
	m.change(id, (*lifecycle.Entry).GiveUpIfOverdue)
}

func (m *memory) closeAbsent(absence lifecycle.Absence) {
	read := m.read(m.chain.Last().ID)
	m.change(read.ID, func(e *lifecycle.Entry) {
		e.Expire()
		e.CloseAbsent(read, absence, "", "Absent.")
	})
}

func (m *memory) cancel(id string) {
	m.change(id, func(e *lifecycle.Entry) {
		_, err := m.chain.Cancel(e, "operator")
		require.NoError(m.t, err)
	})
}

func (m *memory) resend(id string, correction lifecycle.Correction) (next *lifecycle.Entry, err error) {
	m.change(id, func(e *lifecycle.Entry) { next, err = m.chain.Resend(e, correction, "", "operator") })
	return next, err
}
