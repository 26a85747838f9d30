package alarm_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func alarms(shop *servicetest.Shop) []alarm.Alarm {
	return alarm.Evaluate(shop.Status(), alarm.Thresholds{PageCount: 25, PageAge: 45 * time.Minute})
}

func names(shop *servicetest.Shop) (names []string) {
	for _, a := range alarms(shop) {
		names = append(names, a.Name)
	}
	return names
}

func await(shop *servicetest.Shop, name string) {
	shop.Until(name+" fires", func() bool { return alarm.Has(alarms(shop), name) })
}

// withClosed returns a stopped shop whose ledger holds those rows of (id, recipient, state, reason, resend_of, resent_as).
func withClosed(t *testing.T, rows string) *servicetest.Shop {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{Unverified: true})
	shop.Exec(pgtest.InsertClosed(`SELECT id, recipient, 'Hi', state, reason, resend_of, resent_as, now()
		FROM (VALUES ` + rows + `) AS row (id, recipient, state, reason, resend_of, resent_as)`))
	return shop
}

func TestTheUntoldAreCountedByCustomer(t *testing.T) {
	shop := withClosed(t, `
		('lone', '+1', 'not_sent', 'absent', NULL, NULL), ('old', '+1', 'not_sent', 'absent', NULL, NULL),
		('spent', '+1', 'not_sent', 'absent', NULL, 'spent~2'), ('spent~2', '+1', 'not_sent', 'absent', 'spent', NULL),
		('spent1', '+1', 'delivered', '', NULL, NULL),
		('mended', '+1', 'not_sent', 'absent', NULL, 'mended~2'), ('mended~2', '+1', 'delivered', '', 'mended', NULL),
		('late', '+1', 'delivered', '', NULL, 'late~2'), ('late~2', '+1', 'not_sent', 'absent', 'late', NULL),
		('stopped', '+1', 'delivered', '', NULL, 'stopped~2'), ('stopped~2', '+2', 'not_sent', 'canceled', 'stopped', NULL),
		('failed', '+1', 'undelivered', '', NULL, 'failed~2'), ('failed~2', '+1', 'not_sent', 'canceled', 'failed', NULL),
		('mistyped', '+1', 'delivered', '', NULL, 'mistyped~2'), ('mistyped~2', '+2', 'undelivered', '', 'mistyped', NULL)`)
	shop.Exec(`UPDATE lab.entry SET closed_at = now() - interval '25 hours' WHERE id = 'old';
		UPDATE lab.entry SET superseded = true WHERE id IN ('stopped~2', 'failed~2')`)
	shop.Offer(servicetest.Notices(0, 2)...)
	shop.SetPaused(true)

	require.Equal(t, []report.Group{
		{State: notice.Pending, Reason: notice.WaitPaused, Count: 2},
		{State: notice.NotSent, Reason: notice.Absent, Count: 2}, {State: notice.Undelivered, Count: 2},
	}, shop.Status().Untold)
	require.Equal(t, []string{alarm.QueuePaused, alarm.NoticesAbsent}, names(shop))
}

func TestOnlyTwoTextsToOneNumberPage(t *testing.T) {
	shop := withClosed(t, `
		('twice', '+1', 'delivered', '', NULL, 'twice~2'), ('twice~2', '+1', 'not_sent', 'absent', 'twice', 'twice~3'),
		('twice~3', '+1', 'accepted', '', 'twice~2', NULL),
		('first', '+1', 'delivered', '', NULL, 'first~2'), ('first~2', '+1', 'delivered', '', 'first', NULL),
		('stopped', '+1', 'delivered', '', NULL, 'stopped~2'), ('stopped~2', '+1', 'not_sent', 'canceled', 'stopped', NULL),
		('failed', '+1', 'undelivered', '', NULL, 'failed~2'), ('failed~2', '+1', 'delivered', '', 'failed', NULL),
		('moved', '+1', 'delivered', '', NULL, 'moved~2'), ('moved~2', '+2', 'delivered', '', 'moved', NULL)`)
	overturn := func(ids string) {
		shop.Exec(`INSERT INTO sendonce.incident (kind, message_id, notice_id) SELECT 'overturned', id, id FROM unnest('{` + ids + `}'::text[]) AS id`)
	}
	overturn("stopped,failed,moved")
	require.Equal(t, []string{alarm.ResendsSuspended}, names(shop))

	overturn("twice,first,first~2")
	require.Equal(t, []string{alarm.SecondText, alarm.ResendsSuspended}, names(shop))
	require.Equal(t, []alarm.Selection{{IDs: []string{"first", "twice"}}}, alarms(shop)[0].Notices)

	shop.Exec(`UPDATE sendonce.incident SET at = now() - interval '25 hours'`)
	require.Empty(t, names(shop))
}

func TestADayOfRefusalsPagesUntilATextGoesOut(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	for _, n := range servicetest.Notices(0, 10) {
		shop.Sim.Script(n.To, simulator.Refuse(21211))
		shop.Offer(n)
	}
	await(shop, alarm.NothingSent)
	require.Regexp(t, `10 rejected\. For one: .*21211`, alarms(shop)[0].Summary)
	shop.Offer(servicetest.Notice(10))
	shop.AwaitSent("shipped-10")
	require.Equal(t, []string{alarm.MostlyRejected, alarm.ManyUntold}, names(shop))
}

func TestOneNoticeHeldForAWrongTokenPagesWithTheCause(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"TWILIO_AUTH_TOKEN": "wrong", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	shop.Offer(servicetest.Notice(1))
	await(shop, alarm.SendingHeld)
	shop.Stop()
	require.Contains(t, alarms(shop)[0].Summary, "20003")

	shop.Exec(`UPDATE lab.entry SET ready_at = now() - interval '1 minute'`)
	require.Equal(t, []string{alarm.SenderRefused}, names(shop))
	require.Contains(t, alarms(shop)[0].Summary, "20003")

	shop.Exec(`UPDATE lab.entry SET held_at = held_at - interval '6 minutes'`)
	require.Empty(t, names(shop), "an old refusal says nothing of the present")
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "default", "the probe was refused"))
	require.Equal(t, []string{alarm.SenderRefused}, names(shop), "unless the breaker has allowed no post since")
}

func postStrayCallback(t *testing.T, shop *servicetest.Shop) {
	response, err := http.PostForm(shop.URL+"/twilio/status", url.Values{"hello": {"there"}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusForbidden, response.StatusCode)
}

func TestRefusedCallbacksWarnUnlessTheyAreAStrangers(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	for range 3 {
		postStrayCallback(t, shop)
	}
	shop.Until("the refusals are stored", func() bool { return shop.Status().Callbacks.Failures == 3 })
	require.Empty(t, names(shop), "nothing was sent, so no callback is owed")

	// With an API key, the auth token only checks callbacks.
	shop.Stop()
	shop.Options.Env["TWILIO_API_KEY"], shop.Options.Env["TWILIO_API_SECRET"] = simulator.APIKey, simulator.APISecret
	shop.Options.Env["TWILIO_AUTH_TOKEN"] = "stale"
	shop.Start()
	shop.Offer(servicetest.Notice(1))
	shop.Until("the gateway's own is refused", func() bool { return shop.Status().Callbacks.Failures > 3 })
	await(shop, alarm.CallbacksRefused)

	shop.Stop()
	shop.Options.Env["TWILIO_AUTH_TOKEN"] = simulator.AuthToken
	shop.Start()
	shop.Offer(servicetest.Notice(2))
	shop.Await("shipped-2", notice.Delivered)
	shop.Stop()
	require.Zero(t, shop.Status().Callbacks)

	shop.Start()
	// A late good callback clears the count, so one stray may not be enough.
	shop.Until("a refusal is stored", func() bool {
		postStrayCallback(t, shop)
		return shop.Status().Callbacks.Failures > 0
	})
	shop.Exec(`UPDATE sendonce.channel SET worked_at = worked_at - interval '1 hour'; UPDATE lab.entry SET closed_at = closed_at - interval '1 hour'`)
	require.Empty(t, names(shop))
}

func TestACallbackForASecondMessagePages(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{ExpectErrors: true, Unverified: true})
	shop.Offer(servicetest.Notice(1))
	shop.Await("shipped-1", notice.Delivered)
	require.Empty(t, names(shop))

	adapter, err := setup.NewGateway(shop.Settings())
	require.NoError(t, err)
	_, err = adapter.SendOnce(t.Context(), gateway.Message{Key: gateway.Key("shipped-1"), To: servicetest.Phone(1), Text: servicetest.Notice(1).Text}, nil)
	require.NoError(t, err)
	await(shop, alarm.SecondText)
	require.Equal(t, []string{"shipped-1"}, shop.Status().SecondTexts.NoticeIDs)
	require.Len(t, shop.Sim.Texts(servicetest.Phone(1)), 2)
}

func TestAVanishedOrderAtNightOnlyWarns(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	shop.Sim.Script(servicetest.Phone(1), simulator.Vanish())
	shop.Offer(servicetest.Notice(1))
	awaits := func(what lifecycle.Awaiting) bool {
		doubts := shop.Status().Doubts
		return len(doubts) == 1 && doubts[0].Awaiting == what
	}
	shop.Until("it waits for a control", func() bool { return awaits(lifecycle.AwaitControl) })
	shop.Stop()
	shop.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '11 hours'`)
	require.Equal(t, []string{alarm.UnconfirmedWaiting}, names(shop))

	shop.Options.Env["SENDONCE_CANARY_TO"] = "+12025550099"
	shop.Start()
	shop.Await("shipped-1", notice.NotSent)
	shop.Until("the canary's callback is taken", func() bool { return shop.Count(`SELECT count(worked_at) FROM sendonce.channel`) == 1 })
	require.Equal(t, []string{alarm.NoticesAbsent}, names(shop))
	require.Zero(t, shop.Status().Callbacks)
}

func TestACustomerWithSeveralParcelsCountsOnce(t *testing.T) {
	shop := withClosed(t, `('a', '+5491155550142', 'not_sent', 'absent', NULL, NULL), ('b', '+541155550142', 'not_sent', 'absent', NULL, NULL),
		('c', '+541155550142', 'not_sent', 'expired', NULL, NULL), ('d', '+12025550142', 'not_sent', 'expired', NULL, NULL)`)
	summaries := func(pageCount int) (all string) {
		for _, a := range alarm.Evaluate(shop.Status(), alarm.Thresholds{PageCount: pageCount}) {
			all += a.Name + ": " + a.Summary + "\n"
		}
		return all
	}
	require.Contains(t, summaries(2), alarm.CustomersMissed+": 2 customers (4 notices) got no text")
	require.Contains(t, summaries(2), alarm.NoticesAbsent+": 1 customer (2 notices) got no text")
	require.NotContains(t, summaries(3), alarm.CustomersMissed)
}
