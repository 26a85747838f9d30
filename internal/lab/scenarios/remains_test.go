//go:build pace

package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// These measure a catch-up under the default settings, and what it cannot prevent:
//
//	go test -tags pace ./internal/lab/scenarios -v -run 'Measure'

func withDefaults(t *testing.T) forgetful {
	return newForgetful(t, options{Unverified: true, Env: env{"SENDONCE_ATTEMPT_TIMEOUT": "", "SENDONCE_RECONCILE_EVERY": "", "SENDONCE_SETTLE": "", "SENDONCE_CONCURRENCY": ""}})
}

// outwait has more patience than Until, as a catch-up takes minutes here.
func (s *shop) outwait(what string, done func() bool) {
	s.t.Helper()
	for giveUp := time.Now().Add(10 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		require.True(s.t, time.Now().Before(giveUp), "gave up waiting until %s", what)
	}
}

// awaitAnswers returns once each notice has an outcome, or waits for a person.
func (s *shop) awaitAnswers() {
	s.outwait("no notice waits", func() bool { return s.Count(`SELECT count(*) FROM sendonce.open WHERE state <> 'unconfirmed'`) == 0 })
}

func TestMeasureAPlainRestart(t *testing.T) {
	s, pager := withDefaults(t), pagertest.Start(t)
	s.Options.Env["PAGERDUTY_EVENTS_URL"], s.Options.Env["PAGERDUTY_ROUTING_KEY"] = pager.URL, pagertest.RoutingKey
	s.Start()
	s.Offer(first)
	s.AwaitSent(first.ID)
	s.restart()
	restarted := time.Now()
	backlog := servicetest.Notices(1, 500)
	s.Offer(backlog...)
	s.awaitAnswers()

	resumed, wait := s.Messages()[1].CreatedAt.Sub(restarted), s.Ledger.Timing().CatchUpWait()
	t.Logf("sending resumed %.1f s after the restart, of which the wait is %.0f s; all %d were out after %.1f s; %d pages",
		resumed.Seconds(), wait.Seconds(), len(backlog), time.Since(restarted).Seconds(), len(pager.Incidents()))
	require.Less(t, resumed, wait+10*time.Second)
	require.Len(t, s.Messages(), 1+len(backlog))
	require.Empty(t, pager.Incidents())
}

func TestMeasureALogThatLags(t *testing.T) {
	t.Parallel()
	const customers, span = 300, 30 * time.Second
	for _, lag := range []time.Duration{30 * time.Second, 90 * time.Second, 110 * time.Second, 5 * time.Minute} {
		t.Run(lag.String(), func(t *testing.T) {
			s := withDefaults(t)
			s.Sim.SetListLag(lag)
			s.Start()
			before, notices := s.snapshot(), servicetest.Notices(0, customers)
			began := time.Now()
			for i, n := range notices {
				time.Sleep(time.Until(began.Add(span * time.Duration(i) / customers)))
				s.Offer(n)
			}
			s.awaitCount(notice.Delivered, customers)
			s.rollBack(before)
			s.Offer(notices...)
			s.awaitAnswers()
			twice := len(s.Messages()) - customers
			t.Logf("%d of %d forgotten customers were told twice; the sign of lost commits is %q", twice, customers, s.progress().Forgot)
			if lag < s.Ledger.Timing().CatchUpWait() {
				require.Zero(t, twice)
			}
		})
	}
}

// The other app writes to every customer while the database forgets. Half of them have had our text, and half have not.
func TestMeasureASharedSender(t *testing.T) {
	t.Parallel()
	const half = 100
	for name, theirs := range map[string]func(notice.Notice) string{
		"other words":    func(notice.Notice) string { return "Use the code 552013 to sign in." },
		"similar words":  func(n notice.Notice) string { return n.Text + " Rate us!" },
		"the same words": func(n notice.Notice) string { return n.Text },
	} {
		t.Run(name, func(t *testing.T) {
			s := withDefaults(t)
			s.Start()
			before, notices := s.snapshot(), servicetest.Notices(0, 2*half)
			s.Offer(notices[:half]...)
			s.awaitCount(notice.Delivered, half)
			for _, n := range notices {
				s.Sim.Inject(simulator.Message{To: n.To, From: simulator.From, Body: theirs(n)})
			}
			s.rollBack(before)
			s.Offer(notices...)
			s.awaitAnswers()

			counts := map[string]int{}
			for i, n := range notices {
				record, ours := s.Get(n.ID), s.Sim.Texts(n.To)
				require.LessOrEqual(t, len(ours), 1, n.ID)
				outcome := "has its own text"
				if record.State == notice.Unconfirmed {
					outcome = "waits for a person"
				} else if len(ours) == 0 || ours[0].ID != record.MessageID {
					outcome = "took the other app's text"
				}
				counts[fmt.Sprintf("%s and %s;", map[bool]string{true: "forgotten", false: "unsent"}[i < half], outcome)]++
			}
			t.Log("nobody had two of our texts:", counts)
		})
	}
}
