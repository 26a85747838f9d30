package pager_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestForgottenPauseIsOneIncidentThatResolvesAcrossARestart(t *testing.T) {
	t.Parallel()
	duty := pagertest.Start(t)
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{
		"PAGERDUTY_ROUTING_KEY": pagertest.RoutingKey, "PAGERDUTY_EVENTS_URL": duty.URL,
	}})
	shop.AddReplica()
	started := 2 * len(alarm.Pages())
	duty.Until("both pagers have started", func() bool { return duty.Posts() >= started })

	shop.SetPaused(true)
	waiting := servicetest.Notice(1)
	shop.Offer(waiting)
	shop.Exec(`UPDATE lab.entry SET ready_at = now() - interval '11 minutes'`)
	duty.Until("both replicas have paged", func() bool { return duty.Posts() >= started+2 })
	require.Len(t, duty.Incidents(), 1)
	require.Regexp(t, `1 notice due.*paused.* Next: sendonce resume$`, duty.Open()[0].Summary)
	require.Contains(t, duty.Open()[0].Links, pagertest.Link{Href: shop.URL + "/", Text: "Console"})

	shop.Stop()
	require.Len(t, duty.Open(), 1, "stopping resolves nothing")
	shop.SetPaused(false)
	shop.Options.NoWork = false
	shop.Start()
	shop.Await(waiting.ID, notice.Delivered)
	duty.Until("the incident is resolved", func() bool { return len(duty.Open()) == 0 })
	require.Len(t, duty.Incidents(), 1)
	require.Len(t, shop.Sim.Texts(waiting.To), 1)
}

func TestNewProcessResolvesWhatAnOldOneOpened(t *testing.T) {
	t.Parallel()
	duty := pagertest.Start(t)
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{
		"PAGERDUTY_ROUTING_KEY": pagertest.RoutingKey, "PAGERDUTY_EVENTS_URL": duty.URL,
	}})
	duty.Until("the pager has started", func() bool { return duty.Posts() > 0 })
	shop.Exec(`UPDATE sendonce.heartbeat SET seen_at = now() - interval '6 minutes'`)
	duty.Until("it pages", func() bool { return len(duty.Open()) == 1 })
	require.Contains(t, duty.Open()[0].Key, alarm.ReconcilerSilent)

	shop.Stop()
	shop.Options.NoWork = false
	shop.Start()
	duty.Until("the incident is resolved", func() bool { return len(duty.Open()) == 0 })
}

func TestServeSaysThatThePagerIsOff(t *testing.T) {
	t.Parallel()
	duty := pagertest.Start(t)
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"PAGERDUTY_EVENTS_URL": duty.URL}})
	shop.AwaitPasses(1)
	require.Equal(t, 1, shop.Logs.FilterMessageSnippet("the pager is off").Len())
	require.Zero(t, duty.Posts())
}
