package pager

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/report"
)

var errDown = errors.New("connection refused")

// calm returns a replica that has been running with nothing wrong.
func calm(t *testing.T) (*replica, *pagertest.PagerDuty) {
	t.Parallel()
	duty := pagertest.Start(t)
	r := newReplica(t, duty, "production", false)
	r.run(time.Hour)
	require.Empty(t, duty.Incidents())
	require.Equal(t, len(alarm.Pages()), duty.Posts(), "a calm pager resolves each condition once, at its start")
	return r, duty
}

func TestStagingNeitherJoinsNorResolvesProductionsIncident(t *testing.T) {
	production, duty := calm(t)
	production.setStuck(25)
	production.run(time.Second)
	staging := newReplica(t, duty, "staging", false)
	staging.run(time.Second)
	require.Len(t, duty.Open(), 1)
	staging.setStuck(25)
	staging.run(time.Second)
	require.Len(t, duty.Open(), 2)
}

func TestUnreachableDatabasePagesAfterAGraceAndResolvesNothingElse(t *testing.T) {
	r, duty := calm(t)
	r.setStuck(25)
	r.run(time.Second)
	r.setStuck(0)
	r.ledgerErr = errDown
	r.run(alarm.DatabaseGrace)
	require.Equal(t, []string{alarm.UnconfirmedBacklog}, open(duty))
	r.run(10 * time.Minute)
	require.Equal(t, []string{alarm.UnconfirmedBacklog, alarm.DatabaseUnreachable}, open(duty))

	// The outage kept the reconciler silent too, which is no second fault.
	r.ledgerErr, r.silence = nil, 12*time.Minute
	r.run(30 * time.Second)
	require.Empty(t, open(duty))
	require.Len(t, duty.Incidents(), 2)
}

func TestAFullDiskPagesAfterAMinuteAndOnlyOnce(t *testing.T) {
	r, duty := calm(t)
	r.writeErr = postgres.ErrDiskFull
	r.run(alarm.Grace)
	require.Empty(t, open(duty))
	r.run(time.Second)
	require.Equal(t, []string{alarm.DatabaseUnwritable}, open(duty))
	require.Contains(t, duty.Open()[0].Summary, "its disk is full")

	r.silence = 10 * time.Minute
	r.run(10 * time.Minute)
	r.writeErr = nil
	r.run(30 * time.Second)
	require.Empty(t, open(duty))
	require.Len(t, duty.Incidents(), 1)
}

func TestShortOutagesDoNotAddUp(t *testing.T) {
	r, duty := calm(t)
	for range 5 {
		r.ledgerErr = errDown
		r.run(time.Minute)
		r.ledgerErr = nil
		r.run(time.Second)
	}
	require.Empty(t, duty.Incidents())
}

func TestStartAfterALongStopWaitsForTheWorkToCatchUp(t *testing.T) {
	t.Parallel()
	duty := pagertest.Start(t)
	r := newReplica(t, duty, "production", false)
	r.silence, r.outbox.Oldest = time.Hour, r.hourAgo()
	r.status = report.Status{Due: 9, OldestDue: r.hourAgo(), Doubts: r.hourOldDoubts()}
	r.run(warmUp)
	require.Empty(t, duty.Incidents())

	r.status, r.outbox.Oldest = report.Status{}, nil
	r.run(time.Second)
	require.Equal(t, []string{alarm.ReconcilerSilent}, open(duty))
}

func TestRestartLeavesALiveIncidentOpen(t *testing.T) {
	before, duty := calm(t)
	before.silence, before.outboxErr = time.Hour, errDown
	before.run(alarm.StallLimit)
	require.Equal(t, []string{alarm.ReconcilerSilent}, open(duty))
	before.run(time.Second)
	require.Equal(t, []string{alarm.ReconcilerSilent, alarm.OutboxStalled}, open(duty))

	after := newReplica(t, duty, "production", false)
	after.silence, after.outboxErr = time.Hour, errDown
	after.run(time.Hour)
	require.Len(t, duty.Open(), 2)
	require.Len(t, duty.Incidents(), 2)

	after.silence, after.outboxErr = 0, nil
	after.run(time.Second)
	require.Empty(t, duty.Open())
}

func TestAnotherReplicasResolveDoesNotSilenceALiveCondition(t *testing.T) {
	cutOff, duty := calm(t)
	cutOff.ledgerErr = errDown
	cutOff.run(alarm.DatabaseGrace + time.Second)
	newReplica(t, duty, "production", false).run(time.Second)
	require.Empty(t, open(duty))
	cutOff.run(remindEvery)
	require.Equal(t, []string{alarm.DatabaseUnreachable}, open(duty))
}

func TestFailedPostsAreRetried(t *testing.T) {
	t.Parallel()
	for _, answer := range []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable, pagertest.HangUp} {
		t.Run(fmt.Sprint(answer), func(t *testing.T) {
			r, duty := calm(t)
			for _, unconfirmed := range []int64{25, 0} {
				r.setStuck(unconfirmed)
				posts := duty.Posts()
				duty.Answer(answer)
				r.run(10 * time.Minute)
				require.Less(t, duty.Posts()-posts, 20, "retries back off")
				duty.Answer(http.StatusAccepted)
				r.run(longestRetry)
				require.Len(t, duty.Incidents(), 1)
				require.Equal(t, unconfirmed == 0, duty.Incidents()[0].Resolved)
			}
			require.NotContains(t, fmt.Sprint(r.logs.All()), pagertest.RoutingKey)
			require.NotContains(t, fmt.Sprint(r.logs.All()), "/v2/enqueue")
		})
	}
}

func TestTriggerWhoseAnswerWasLostIsStillResolved(t *testing.T) {
	r, duty := calm(t)
	duty.Answer(pagertest.LoseReply)
	r.setStuck(25)
	r.run(time.Second)
	require.Len(t, duty.Open(), 1)
	duty.Answer(http.StatusAccepted)
	r.setStuck(0)
	r.run(longestRetry)
	require.Empty(t, duty.Open())
}

func TestRefusedEventIsLoggedAndNotRetried(t *testing.T) {
	r, duty := calm(t)
	posts := duty.Posts()
	duty.Answer(http.StatusBadRequest)
	r.setStuck(25)
	r.run(remindEvery)
	require.Equal(t, posts+1, duty.Posts())
	require.Equal(t, 1, r.logs.FilterLevelExact(zap.ErrorLevel).FilterMessageSnippet("PAGERDUTY_ROUTING_KEY").Len())
}

func TestFlappingStaysFarBelowTheRateLimit(t *testing.T) {
	r, duty := calm(t)
	for range 10 {
		posts := duty.Posts()
		for range 30 {
			r.status = report.Status{Doubts: r.hourOldDoubts(), OldestDue: r.hourAgo()}
			r.run(time.Second)
			r.status = report.Status{}
			r.run(time.Second)
		}
		require.LessOrEqual(t, duty.Posts()-posts, 2*len(alarm.Pages())+eventsPerMinute)
	}
	r.run(time.Minute)
	require.NotEmpty(t, duty.Incidents())
	require.Empty(t, duty.Open())
}

func TestLongCauseLeavesRoomForTheNextCommand(t *testing.T) {
	r, duty := calm(t)
	r.status = report.Status{OldestDue: r.hourAgo(), Holds: []report.Hold{{Cause: strings.Repeat("é", 2000)}}}
	r.run(time.Second)
	require.True(t, strings.HasSuffix(duty.Open()[0].Summary, "é Next: sendonce doctor"))
}

func TestWarningsGoOnlyWhereAskedAndOutlastAFlicker(t *testing.T) {
	quiet, duty := calm(t)
	outage := []report.Hold{{Cause: "no answer"}}
	quiet.status.Holds = outage
	quiet.run(time.Hour)
	require.Empty(t, duty.Incidents())

	r := newReplica(t, duty, "production", true)
	for range 5 {
		r.status.Holds = outage
		r.run(time.Second)
		r.status.Holds = nil
		r.run(linger / 2)
	}
	r.setStuck(25)
	r.run(time.Second)
	require.Equal(t, []string{alarm.SendingHeld, alarm.UnconfirmedBacklog}, open(duty))
	require.Equal(t, []string{"warning", "critical"}, []string{duty.Open()[0].Severity, duty.Open()[1].Severity})
	r.run(linger)
	require.Equal(t, []string{alarm.UnconfirmedBacklog}, open(duty))
	require.Len(t, duty.Incidents(), 2)
}

func TestAnEventNamesNoNotice(t *testing.T) {
	t.Parallel()
	alarms := alarm.Evaluate(report.Status{SecondTexts: report.Incidents{Count: 1, NoticeIDs: []string{"shipped-1042"}}}, alarm.Thresholds{})
	require.Contains(t, fmt.Sprint(alarms), "shipped-1042")
	require.NotContains(t, fmt.Sprint(pagerDuty{}.trigger("key", alarms[0])), "shipped-1042")
}
