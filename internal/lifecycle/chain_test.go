package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestWhatBecomesOfAChain(t *testing.T) {
	proved := func(m *memory) { m.vanish("a"); m.closeAbsent(lifecycle.Proved) }
	byHand := func(m *memory, correction lifecycle.Correction) {
		m.vanish("a")
		m.closeAbsent(lifecycle.Declared)
		_, err := m.resend("a", correction)
		require.NoError(m.t, err)
	}
	arrives := func(m *memory) { m.adopt(receipt(notice.Accepted)) }
	fails := func(m *memory) { m.adopt(receipt(notice.Undelivered)) }

	for name, c := range map[string]struct {
		play func(*memory)
		want lifecycle.Facts
	}{
		"a proved absence is resent":          {proved, "not_sent.absent-pending"},
		"a declared one is not":               {func(m *memory) { m.vanish("a"); m.closeAbsent(lifecycle.Declared) }, "not_sent.absent"},
		"nor one while resends are suspended": {func(m *memory) { m.chain.Suspended = true; proved(m) }, "not_sent.absent"},
		"a cancel in doubt survives": {
			func(m *memory) { m.vanish("a"); m.cancel("a"); m.closeAbsent(lifecycle.Proved) }, "not_sent.canceled",
		},
		"an expiry in doubt survives": {
			func(m *memory) {
				m.vanish("a")
				m.now = m.now.Add(timing.ExpireAfter)
				m.closeAbsent(lifecycle.Proved)
			}, "not_sent.expired",
		},
		"a late receipt overturns a cancel in doubt": {
			func(m *memory) { m.vanish("a"); m.cancel("a"); m.closeAbsent(lifecycle.Proved); arrives(m) }, "accepted.",
		},
		"a full queue is resent":                              {func(m *memory) { m.adopt(overflowed()) }, "undelivered.-pending"},
		"a carrier's failure is not":                          {fails, "undelivered."},
		"nor a full queue past the deadline":                  {func(m *memory) { m.now = m.now.Add(timing.ExpireAfter); m.adopt(overflowed()) }, "undelivered."},
		"nor one for a forgotten customer":                    {func(m *memory) { arrives(m); m.chain.Last().To = ""; m.adopt(overflowed()) }, "undelivered."},
		"nor one that was canceled in doubt":                  {func(m *memory) { m.vanish("a"); m.cancel("a"); m.adopt(overflowed()) }, "undelivered."},
		"a cancel of the original stops its automatic resend": {func(m *memory) { proved(m); m.cancel("a") }, "not_sent.absent-not_sent.canceled"},
		"a late receipt cancels the successor":                {func(m *memory) { proved(m); arrives(m) }, "accepted.-not_sent.canceled"},
		"and forbids a posted one to post again":              {func(m *memory) { proved(m); m.vanish("a~2"); arrives(m) }, "accepted.-in_doubt.canceled"},
		"a late failure cancels nothing":                      {func(m *memory) { byHand(m, lifecycle.Correction{}); fails(m) }, "undelivered.-pending"},
		"nor does a receipt for a mistyped number":            {func(m *memory) { byHand(m, lifecycle.Correction{To: "+12025550143"}); arrives(m) }, "accepted.-pending"},
		"a resend by hand returns if the text fails": {
			func(m *memory) { byHand(m, lifecycle.Correction{}); arrives(m); fails(m) }, "undelivered.-not_sent.canceled-pending",
		},
		"but not if an operator canceled it too": {
			func(m *memory) { byHand(m, lifecycle.Correction{}); arrives(m); m.cancel("a~2"); fails(m) }, "undelivered.-not_sent.canceled",
		},
		"a resend by rule returns only where the rule says so": {func(m *memory) { proved(m); arrives(m); fails(m) }, "undelivered.-not_sent.canceled"},
		"as after a full queue": {
			func(m *memory) { proved(m); arrives(m); m.adopt(overflowed()) }, "undelivered.-not_sent.canceled-pending",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMemory(t)
			c.play(m)
			require.Equal(t, c.want, m.chain.Facts())
		})
	}
}

func TestASuccessorByRuleKeepsTheDeadlineAndOneByHandStartsAfresh(t *testing.T) {
	m := newMemory(t)
	deadline := m.read("a").Expiry()
	m.vanish("a")
	m.closeAbsent(lifecycle.Proved)
	require.Equal(t, deadline, m.read("a~2").Expiry())

	m.chain.Last().ExpiresAt, m.now = deadline, deadline
	m.change("a~2", (*lifecycle.Entry).Expire)
	next, err := m.resend("a~2", lifecycle.Correction{Text: "It has left."})
	require.NoError(t, err)
	require.Equal(t, []string{"a~3", "+12025550142", "It has left."}, []string{next.ID, next.To, next.Text})
	require.Equal(t, deadline.Add(timing.ExpireAfter), next.Expiry())
}

func TestAResendInheritsTheShopsTimes(t *testing.T) {
	m := newMemory(t)
	first := m.chain.Last()
	first.SendAfter, first.ExpiresAt = m.now.Add(time.Hour), m.now.Add(5*time.Hour)
	m.cancel("a")
	next, err := m.resend("a", lifecycle.Correction{})
	require.NoError(t, err)
	require.Equal(t, notice.WaitSendAfter, next.Reason)
	require.Equal(t, []time.Time{first.SendAfter, first.SendAfter, first.ExpiresAt}, []time.Time{next.SendAfter, next.ReadyAt, next.Expiry()})
}

func TestASecondAskGetsTheSameSuccessorOrARefusal(t *testing.T) {
	m := newMemory(t)
	m.cancel("a")
	for _, correction := range []lifecycle.Correction{{To: "+12025550143"}, {To: "+12025550143"}, {}} {
		next, err := m.resend("a", correction)
		require.NoError(t, err)
		require.Equal(t, "a~2", next.ID)
	}
	_, err := m.resend("a", lifecycle.Correction{To: "+12025550144"})
	require.ErrorContains(t, err, "another number or text")
}

func TestAResendIsRefusedOnceItsFactsHaveChanged(t *testing.T) {
	m := newMemory(t)
	m.vanish("a")
	m.closeAbsent(lifecycle.Declared)
	shown := m.chain.Facts()
	m.adopt(receipt(notice.Delivered))
	_, err := m.chain.Resend(m.chain.Last(), lifecycle.Correction{}, shown, "operator")
	require.ErrorIs(t, err, lifecycle.ErrFactsChanged)
}

func TestAnAttemptThatNeverBeganCannotFail(t *testing.T) {
	m := newMemory(t)
	m.fail("a", lifecycle.Attempt{}, &gateway.Error{Class: gateway.Rejected})
	require.Equal(t, lifecycle.Facts("pending"), m.chain.Facts())
}

func TestANewKeyForTheSameWorkspaceMayLookButNotRepost(t *testing.T) {
	m, old := newMemory(t), keyed
	old.Workspace = "w"
	rotated := old
	rotated.Account = "b"
	e := m.change("a", func(e *lifecycle.Entry) { _, _ = e.Begin(old, 1, true) })
	require.Equal(t, []bool{true, true, false}, []bool{e.MayRepost(old), e.PostedWith(rotated), e.MayRepost(rotated)})
}

func TestHoldsBackOffByTheirKind(t *testing.T) {
	for name, c := range map[string]struct {
		failure gateway.Error
		longest time.Duration
	}{
		"of the account": {gateway.Error{Fault: gateway.FaultSender}, 30 * time.Second},
		"of one country": {gateway.Error{Fault: gateway.FaultSender, OneMessage: true}, 5 * time.Minute},
		"of the rate":    {gateway.Error{Fault: gateway.FaultRate}, time.Second},
	} {
		m := newMemory(t)
		c.failure.Class = gateway.Held
		var waits []time.Duration
		for range 12 {
			m.change("a", func(e *lifecycle.Entry) {
				attempt, err := e.Begin(unkeyed, 1, true)
				require.NoError(t, err)
				e.Fail(attempt, &c.failure, true)
				waits = append(waits, e.RetryIn(&c.failure))
			})
		}
		require.Equal(t, []time.Duration{time.Second, c.longest}, []time.Duration{waits[0], waits[11]}, name)
	}
}

func TestEveryAbsentTextIsLookedUpTwiceMore(t *testing.T) {
	for _, absence := range []lifecycle.Absence{lifecycle.Proved, lifecycle.Declared} {
		m := newMemory(t)
		m.vanish("a")
		m.closeAbsent(absence)
		for _, due := range []bool{true, true, false} {
			require.Equal(t, due, !m.read("a").DueAt.IsZero(), absence)
			m.change("a", (*lifecycle.Entry).ScheduleRecheck)
		}
	}
}

func TestOnlyAResendToTheSameNumberIsWarnedOfAnOperatorsWord(t *testing.T) {
	for to, warned := range map[string]bool{"": true, "+12025550143": false} {
		m := newMemory(t)
		m.vanish("a")
		m.closeAbsent(lifecycle.Declared)
		next, err := m.resend("a", lifecycle.Correction{To: to})
		require.NoError(t, err)
		require.Equal(t, warned, m.chain.Unproved(next) != nil)
	}
}

func TestAResendOfATextThatFailedLateFollowsTheMailThatGaveWayToIt(t *testing.T) {
	m := newMemory(t)
	m.chain.Last().Email = address
	m.vanish("a")
	m.closeAbsent(lifecycle.Declared)
	m.adopt(receipt(notice.Accepted))
	m.now = m.now.Add(timing.ExpireAfter)
	m.adopt(receipt(notice.Undelivered))
	for range 2 {
		_, err := m.resend("a", lifecycle.Correction{})
		require.NoError(t, err)
	}
	require.Equal(t, "undelivered @not_sent.canceled pending", m.story())
}

func TestADroppedTextsResendStillLeavesItsRouteAfterAnotherWait(t *testing.T) {
	m := newMemory(t)
	m.chain.Last().Route = "main"
	m.adopt(overflowed())
	resend := m.change("a~2", func(e *lifecycle.Entry) { e.Wait(notice.WaitQuietHours, m.now.Add(time.Hour)) })
	require.Equal(t, "main", resend.Route)
	require.True(t, resend.LeavesItsRoute())

	m.vanish("a~2")
	m.closeAbsent(lifecycle.Proved)
	require.False(t, m.read("a~3").LeavesItsRoute())
}
