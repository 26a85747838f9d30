package alarm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

var now = time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)

func ago(d time.Duration) *time.Time { return new(now.Add(-d)) }

func recent(accepted, delivered, undelivered, notSent int64) map[notice.State]int64 {
	return map[notice.State]int64{notice.Accepted: accepted, notice.Delivered: delivered, notice.Undelivered: undelivered, notice.NotSent: notSent}
}

func TestEvaluate(t *testing.T) {
	t.Parallel()
	const justUnder = -time.Second
	for name, c := range map[string]struct {
		status           ledger.Status
		want, says, next string
	}{
		"an idle shop":                   {},
		"notices waiting for their time": {status: ledger.Status{OldestPending: ago(9 * time.Hour)}},
		"a burst after a quiet night":    {status: ledger.Status{Due: 20_000, OldestDue: ago(StallLimit + justUnder)}},
		"a backlog that moves":           {status: ledger.Status{Due: 20_000, OldestDue: ago(time.Hour), LastProgress: ago(StallLimit + justUnder)}},
		"a pause with nothing due":       {status: ledger.Status{PausedAt: ago(time.Hour)}},
		"a backlog that stopped": {
			ledger.Status{Due: 1, OldestDue: ago(StallLimit), LastProgress: ago(StallLimit)},
			SendingStalled, "1 notice due, the oldest for 10 minutes. No replica", "sendonce doctor",
		},
		"a forgotten pause": {
			ledger.Status{Due: 3, OldestDue: ago(time.Hour), PausedAt: ago(3 * time.Hour)},
			SendingStalled, "paused 3 hours ago", "sendonce resume",
		},
		"a wrong token": {
			ledger.Status{Due: 3, OldestDue: ago(time.Hour), Holds: []ledger.Hold{{Cause: "the credentials were refused"}}},
			SendingStalled, "minutes. The breaker is open: the credentials were refused.", "sendonce doctor",
		},
		"a slow reconciler":    {status: ledger.Status{ReconciledAt: *ago(SilenceLimit + justUnder)}},
		"a silent reconciler":  {ledger.Status{ReconciledAt: *ago(SilenceLimit)}, ReconcilerSilent, "5 minutes", "sendonce status"},
		"some doubt":           {status: ledger.Status{LongUnconfirmed: 24, OldestUnconfirmed: ago(45*time.Minute + justUnder)}},
		"much doubt":           {ledger.Status{LongUnconfirmed: 25}, UnconfirmedBacklog, "25 notices", "sendonce doctor"},
		"old doubt":            {ledger.Status{OldestUnconfirmed: ago(45 * time.Minute)}, UnconfirmedOld, "45 minutes", "sendonce list --state unconfirmed"},
		"too few to judge":     {status: ledger.Status{Recent: recent(0, 0, 9, 500)}},
		"half undelivered":     {status: ledger.Status{Recent: recent(5, 0, 5, 0)}},
		"most are undelivered": {ledger.Status{Recent: recent(1, 3, 6, 500)}, MostlyUndelivered, "6 of the 10", "sendonce list --state undelivered"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.status.Now = now; c.status.ReconciledAt.IsZero() {
				c.status.ReconciledAt = now
			}
			alarms := Evaluate(c.status, Thresholds{PageCount: 25, PageAge: 45 * time.Minute})
			if c.want == "" {
				require.Empty(t, alarms)
				return
			}
			require.Len(t, alarms, 1)
			require.Equal(t, c.want, alarms[0].Name)
			require.Contains(t, alarms[0].Summary, c.says)
			require.Equal(t, c.next, alarms[0].Next)
		})
	}
}

func TestOutboxIsJudgedByItsOwnAge(t *testing.T) {
	t.Parallel()
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{}))
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{Waiting: 9000, Oldest: ago(9 * time.Minute)}))
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{UnreadableSince: ago(9 * time.Minute)}))
	require.Contains(t, EvaluateOutbox(now, OutboxStatus{Waiting: 2, Oldest: ago(StallLimit)})[0].Summary, "2 rows waiting")
	require.Contains(t, EvaluateOutbox(now, OutboxStatus{UnreadableSince: ago(StallLimit)})[0].Summary, "unreadable for 10 minutes")
}
