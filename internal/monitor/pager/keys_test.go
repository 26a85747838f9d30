package pager

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func (r *replica) halt(halt notice.Reason) {
	r.status.Home.Halt, r.status.Home.Since = halt, r.now
}

func TestACopyNeverTouchesItsOriginalsIncidents(t *testing.T) {
	production, duty := calm(t)
	production.setStuck(25)
	production.run(time.Second)
	incident := duty.Open()[0]

	staging := newReplica(t, duty, "production", false)
	staging.status.Home.Place = "elsewhere"
	staging.halt(notice.WaitCatchingUp)
	staging.run(time.Minute)
	staging.halt(notice.WaitMoved)
	staging.run(time.Minute)
	require.Equal(t, []string{alarm.UnconfirmedBacklog, alarm.LedgerMoved}, open(duty))

	staging.ledgerErr = errDown
	staging.run(2 * alarm.DatabaseGrace)
	production.ledgerErr = errDown
	production.run(2 * alarm.DatabaseGrace)
	require.Len(t, duty.Open(), 4, "each has its own page for its database")

	staging.ledgerErr, staging.status.Installation = nil, "a ledger of its own"
	staging.halt("")
	staging.run(time.Hour)
	require.Equal(t, []string{alarm.UnconfirmedBacklog, alarm.DatabaseUnreachable}, open(duty))
	require.Equal(t, incident.Key, duty.Open()[0].Key)
}

func TestTheMovedPageIsResolvedByAnyProcessOnceAPersonHasSpoken(t *testing.T) {
	r, duty := calm(t)
	r.halt(notice.WaitMoved)
	r.run(time.Second)
	require.Equal(t, []string{alarm.LedgerMoved}, open(duty))

	next := newReplica(t, duty, "production", false)
	next.halt(notice.WaitCatchingUp)
	next.run(time.Second)
	require.Empty(t, open(duty))
}

func TestAPlainRestartPagesNobodyAndKeepsWhatWasOpen(t *testing.T) {
	r, duty := calm(t)
	twice := report.Incidents{Count: 1, Latest: r.now}
	r.status.SecondTexts = twice
	r.run(time.Second)

	r.status.Due, r.status.OldestDue, r.status.Doubts, r.outbox.Oldest = 9, r.hourAgo(), r.hourOldDoubts(), r.hourAgo()
	r.halt(notice.WaitCatchingUp)
	r.run(3 * time.Minute)
	r.halt("")
	r.run(warmUp / 2)
	r.status, r.outbox.Oldest = report.Status{SecondTexts: twice}, nil
	r.run(time.Hour)
	require.Len(t, duty.Incidents(), 1)
	require.Equal(t, []string{alarm.SecondText}, open(duty))
}

func TestBrandsThatHaveCaughtUpStillPage(t *testing.T) {
	r, duty := calm(t)
	r.status.Home = home.Progress{Standing: home.Standing{Halt: notice.WaitCatchingUp, CaughtUp: []string{"acme"}}, Since: r.now}
	r.setStuck(25)
	r.run(time.Second)
	require.Equal(t, []string{alarm.UnconfirmedBacklog}, open(duty))
	r.status = report.Status{}
	r.run(time.Second)
	require.Empty(t, open(duty))
}
