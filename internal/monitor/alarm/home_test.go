package alarm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func TestAHaltStandsForTheStallsThatItCauses(t *testing.T) {
	t.Parallel()
	catchingUp := home.Standing{Halt: notice.WaitCatchingUp, Mark: *ago(time.Hour)}
	for name, c := range map[string]struct {
		home       home.Progress
		want, says string
	}{
		"a restart that no replica has seen": {home: home.Progress{Standing: catchingUp}},
		"a plain restart":                    {home: home.Progress{Standing: catchingUp, Since: *ago(StallLimit + justUnder)}},
		"a log that fails for a moment":      {home: home.Progress{Standing: catchingUp, Since: now, Problem: "HTTP 401", UnreadSince: *ago(Grace + justUnder)}},
		"a log that stays unread": {
			home.Progress{Standing: catchingUp, Since: *ago(Grace), Problem: "HTTP 401", UnreadSince: *ago(Grace)}, CatchUpStalled, "cannot be read: HTTP 401",
		},
		"a catch-up that never ends": {home.Progress{Standing: catchingUp, Since: *ago(StallLimit), Reading: true, Messages: 7}, CatchUpStalled, "10 minutes.*read: 7"},
		"a move": {
			home.Progress{Standing: home.Standing{Halt: notice.WaitMoved, Moved: home.ToAnotherHome}}, LedgerMoved, "another database.*resume --real.*resume --copy",
		},
		"a failover": {
			home.Progress{Standing: catchingUp, Since: now, Forgot: home.ByTimeline, ForgotSince: *ago(time.Hour)},
			CommitsLost, "since 2026-03-01 02:00:00 UTC.*Offers.*cancels, erasures and opt-outs made by hand, may need repeating",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alarms := evaluate(report.Status{
				Home: c.home, Due: 9, OldestDue: ago(time.Hour), Doubts: []report.Doubts{doubts("", 90, time.Hour)},
				Mail: report.MailStatus{Untried: mails(2, time.Hour)},
			})
			alarms = append(alarms, EvaluateOutbox(now, OutboxStatus{Waiting: 2, Oldest: ago(time.Hour), Halted: c.home.Quiet()})...)
			if c.want == "" {
				require.Empty(t, alarms)
				return
			}
			require.Len(t, alarms, 1)
			require.Equal(t, c.want, alarms[0].Name)
			require.Equal(t, Page, alarms[0].Severity)
			require.Regexp(t, c.says, alarms[0].Summary)
		})
	}
}
