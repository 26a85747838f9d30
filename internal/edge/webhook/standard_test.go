package webhook_test

import (
	"net/http"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// cancelOne makes a notice with exactly one outcome, and no post.
func (o *orderService) cancelOne(n int) {
	later := servicetest.Notice(n)
	later.SendAfter = notice.At(time.Now().Add(time.Hour))
	o.Offer(later)
	_, err := o.Ledger.Cancel(o.t.Context(), later.ID, "test")
	require.NoError(o.t, err)
}

func TestEitherOfTwoSecretsVerifiesAndAShortOneWarns(t *testing.T) {
	const newSecret = "whsec_bmV3LXNlY3JldC1mb3ItdGVzdHMtb25seS0wMDAwMDA="
	o := start(t, http.StatusOK, servicetest.Options{Env: servicetest.Env{"SENDONCE_WEBHOOK_SECRET": newSecret + "," + secret}})
	o.offerRefused()
	got := o.next()
	verifier, err := standardwebhooks.NewWebhook(newSecret)
	require.NoError(t, err)
	require.NoError(t, verifier.Verify(got.body, got.header))

	o.Until("the job completes", func() bool { return o.Count(webhooks+` AND state = 'completed'`) == 1 })
	o.Stop()
	o.Options.Env["SENDONCE_WEBHOOK_SECRET"] = newSecret
	o.Start()
	require.Equal(t, 1, o.Logs.FilterMessageSnippet("under 24 bytes").Len(), "only the first start had the short one")
}

func TestRetryAfterPutsOffEveryEvent(t *testing.T) {
	o := start(t, http.StatusServiceUnavailable, servicetest.Options{})
	const putOff = webhooks + ` AND scheduled_at BETWEEN now() + interval '55 minutes' AND now() + interval '67 minutes'`
	o.cancelOne(1)
	o.next()
	o.Until("the retry is put off", func() bool { return o.Count(putOff) == 1 })
	o.cancelOne(2)
	o.Until("the next event waits too", func() bool { return o.Count(putOff+` AND attempt = 0`) == 1 })
	require.Empty(t, o.deliveries)
}

func TestGoneStopsPostsAndLosesNoEvent(t *testing.T) {
	o := start(t, http.StatusGone, servicetest.Options{})
	o.cancelOne(1)
	refused := o.next()
	o.Until("the queue is paused, and says why", func() bool { return len(o.Status().PausedQueues) == 1 && o.Status().Webhooks.Failures == 1 })
	require.Contains(t, o.Status().Webhooks.Cause, "410")
	o.cancelOne(2)
	o.Until("both events are due", func() bool {
		return o.Count(webhooks+` AND state = 'available' AND scheduled_at < now() - interval '1 second'`) == 2
	})
	require.Empty(t, o.deliveries)

	o.status.Store(http.StatusOK)
	o.Stop()
	o.Start()
	require.Contains(t, []string{o.next().webhookID, o.next().webhookID}, refused.webhookID)

	o.Stop()
	o.Exec(`UPDATE sendonce.river_queue SET paused_at = now() WHERE name = 'webhook'`)
	o.Start()
	require.Len(t, o.Status().PausedQueues, 1, "a start leaves an operator's pause")
}

func TestARestoreRepeatsNoSequenceOrID(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{})
	o.Stop()
	o.Sim.Script(servicetest.Phone(1), simulator.Refuse(21211))
	o.Offer(servicetest.Notice(1))
	o.Exec(`CREATE TABLE public.backup AS TABLE sendonce.open`)
	o.Start()
	before := o.next()
	o.Until("the job completes", func() bool { return o.Count(webhooks+` AND state = 'completed'`) == 1 })

	o.Stop()
	o.Exec(`TRUNCATE sendonce.outcome, sendonce.event, sendonce.total, sendonce.total_change; INSERT INTO sendonce.open TABLE public.backup`)
	_, err := o.Ledger.Cancel(t.Context(), "shipped-1", "test")
	require.NoError(t, err)
	o.Start()
	after := o.next()
	require.Equal(t, []notice.Reason{notice.Rejected, notice.Canceled}, []notice.Reason{before.Data.Reason, after.Data.Reason})
	require.Greater(t, after.Data.Sequence, before.Data.Sequence)
	require.NotEqual(t, before.webhookID, after.webhookID)
	require.Equal(t, o.Get("shipped-1").Sequence, after.Data.Sequence)
	require.Less(t, after.Data.Sequence, int64(1)<<53)
}

func TestOnlyTheEventsThatWereAskedForArePosted(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{})
	const refusals = `SELECT count(*) FROM sendonce.river_job WHERE kind = 'outbox_webhook'`
	rows := []rivertable.RefusedRow{{Row: 7, Version: "a", WrittenAt: time.Now(), NoticeID: "shipped-7", Problem: "to: is too short"}}
	require.NoError(t, rivertable.Of(o.Ledger).AnnounceRefusedRows(t.Context(), rows))
	require.Zero(t, o.Count(refusals))

	o.Stop()
	o.cancelOne(1)
	o.Options.Env["SENDONCE_WEBHOOK_EVENTS"] = "outbox"
	o.Start()
	o.cancelOne(2)
	for range 2 {
		require.NoError(t, rivertable.Of(o.Ledger).AnnounceRefusedRows(t.Context(), rows))
	}
	got := o.next()
	require.Equal(t, []string{"outbox.refused", "shipped-7", "to: is too short"}, []string{got.Type, got.Data.NoticeID, got.Data.Problem})
	require.EqualValues(t, 7, got.Data.Row)
	o.AwaitPasses(1)
	require.Empty(t, o.deliveries)
	require.Equal(t, 1, o.Count(refusals))
	require.Equal(t, 1, o.Count(webhooks), "the earlier outcome waits, and the later has no job")
}

func TestAClosureNamesItsCodeOrderAndSuccessor(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{Env: servicetest.Env{"SENDONCE_AUTO_RESENDS": "1"}})
	n := servicetest.Notice(1)
	n.Order = "#1042"
	o.Sim.Script(n.To, simulator.Undelivered(30001))
	o.Offer(n)
	got := o.next()
	for got.Type != "notice.undelivered" {
		got = o.next()
	}
	require.Equal(t, []string{"twilio:30001", "#1042", "shipped-1~2"}, []string{got.Data.Code, got.Data.Order, got.Data.ResentAs})
}

func TestARefusedOutboxRowIsAnnounced(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{Env: servicetest.Env{"SENDONCE_WEBHOOK_EVENTS": "notice,outbox"}})
	o.Stop()
	o.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (payload) VALUES ('{"id": "shipped-9", "to": "+1202555", "text": "It has shipped."}')`)
	o.Options.Env["SENDONCE_OUTBOX_URL"] = o.DatabaseURL
	o.Start()
	got := o.next()
	require.Equal(t, []string{"outbox.refused", "shipped-9"}, []string{got.Type, got.Data.NoticeID})
	require.Regexp(t, `^to: `, got.Data.Problem)
}
