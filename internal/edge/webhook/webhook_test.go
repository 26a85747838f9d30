package webhook_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	secret   = "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5"
	webhooks = `SELECT count(*) FROM sendonce.river_job WHERE kind = 'outcome_webhook'`
	hang     = 0
)

type delivery struct {
	webhookID string
	header    http.Header
	body      []byte
	Type      string
	Timestamp time.Time
	Data      struct {
		ID                           string
		Sequence                     int64
		State                        notice.State
		Reason                       notice.Reason
		MessageID                    string `json:"message_id"`
		Code, Order, Problem         string
		ResentAs                     string `json:"resent_as"`
		From, Text, Keyword, Channel string
		Segments                     int
		Parcel                       string
		Metadata                     map[string]string
		Row                          int64
		NoticeID                     string `json:"notice_id"`
	}
}

// orderService verifies each webhook as a real receiver would, and answers with its status.
type orderService struct {
	*servicetest.Shop
	t          *testing.T
	status     atomic.Int64
	deliveries chan delivery
}

func start(t *testing.T, status int, options servicetest.Options) *orderService {
	t.Helper()
	t.Parallel()
	o := &orderService{t: t, deliveries: make(chan delivery, 1000)}
	o.status.Store(int64(status))
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		assert.NoError(t, verifier.Verify(body, r.Header))
		got, status := delivery{webhookID: r.Header.Get("webhook-id"), header: r.Header, body: body}, o.status.Load()
		assert.NoError(t, json.Unmarshal(body, &got))
		if got.Type != "reply.received" {
			assert.NotRegexp(t, `\+1202555|has shipped`, string(body))
		}
		if o.deliveries <- got; status == hang {
			<-r.Context().Done()
			return
		}
		if status == http.StatusServiceUnavailable {
			w.Header().Set("Retry-After", "3600")
		}
		w.WriteHeader(int(status))
	}))
	t.Cleanup(server.Close)
	env := servicetest.Env{"SENDONCE_WEBHOOK_URL": server.URL, "SENDONCE_WEBHOOK_SECRET": secret}
	maps.Copy(env, options.Env)
	options.Env = env
	o.Shop = servicetest.Start(t, options)
	return o
}

func (o *orderService) next() delivery {
	o.t.Helper()
	select {
	case got := <-o.deliveries:
		return got
	case <-time.After(servicetest.Patience):
		require.FailNow(o.t, "no webhook came")
		return delivery{}
	}
}

// offerRefused makes a notice with exactly one outcome.
func (o *orderService) offerRefused() {
	o.Sim.Script(servicetest.Phone(1), simulator.Refuse(21610))
	o.Offer(servicetest.Notice(1))
}

func TestEachOutcomeArrivesSignedAndTheNewerHasTheHigherSequence(t *testing.T) {
	o := start(t, http.StatusNoContent, servicetest.Options{})
	o.Sim.Script(servicetest.Phone(1), simulator.DropCallbacks())
	o.Offer(servicetest.Notice(1))
	record := o.Await("shipped-1", notice.Delivered)

	first, second := o.next(), o.next()
	if first.Data.Sequence > second.Data.Sequence {
		first, second = second, first
	}
	require.Equal(t, []string{"notice.accepted", "notice.delivered"}, []string{first.Type, second.Type})
	require.NotEqual(t, first.webhookID, second.webhookID)
	require.Equal(t, record.ID, second.Data.ID)
	require.Equal(t, "sms", second.Data.Channel)
	require.Equal(t, 1, second.Data.Segments)
	require.Equal(t, record.MessageID, second.Data.MessageID)
	require.Equal(t, record.Sequence, second.Data.Sequence)
	require.False(t, second.Timestamp.Before(record.CreatedAt))
	o.Until("both jobs complete", func() bool { return o.Count(webhooks+` AND state = 'completed'`) == 2 })
	require.Len(t, o.Sim.Texts(servicetest.Phone(1)), 1)
}

func TestMetadataIsPostedUntilItIsErasedAndNoJobHoldsIt(t *testing.T) {
	o := start(t, http.StatusInternalServerError, servicetest.Options{})
	offered := servicetest.Notice(1)
	offered.Parcel, offered.Metadata = "p-1", `{"customer": "Ann Lee"}`
	o.Sim.Script(offered.To, simulator.Refuse(21610))
	o.Offer(offered)
	first := o.next()
	require.Equal(t, "p-1", first.Data.Parcel)
	require.Equal(t, map[string]string{"customer": "Ann Lee"}, first.Data.Metadata)
	require.Zero(t, o.Count(`SELECT count(*) FROM sendonce.river_job j WHERE j::text LIKE '%Ann Lee%'`))

	_, err := customer.Of(o.Ledger).Forget(t.Context(), offered.To, "test")
	require.NoError(t, err)
	again := o.next()
	for again.Data.Metadata != nil { // An attempt may have read it before the erasure.
		again = o.next()
	}
	require.Equal(t, first.webhookID, again.webhookID)
	require.Zero(t, o.Count(`SELECT count(*) FROM sendonce.notice n WHERE n::text LIKE '%Ann Lee%'`))
}

func TestARetryIsTheSameWebhook(t *testing.T) {
	o := start(t, http.StatusInternalServerError, servicetest.Options{})
	o.offerRefused()
	first := o.next()
	o.Until("the failure shows", func() bool { return o.Status().Webhooks.Failures > 0 })
	require.Contains(t, o.Status().Webhooks.Cause, "answered 500")
	o.status.Store(http.StatusOK)
	again := o.next()
	require.Equal(t, first.webhookID, again.webhookID)
	require.Equal(t, first.body, again.body)
	o.Until("the failure is forgotten", func() bool { return o.Status().Webhooks.Failures == 0 })
	require.Equal(t, notice.OptedOut, first.Data.Reason)
	o.Until("the job completes", func() bool { return o.Count(webhooks+` AND state = 'completed' AND max_attempts = 25`) == 1 })
}

func TestTheLastFailureIsLogged(t *testing.T) {
	o := start(t, http.StatusInternalServerError, servicetest.Options{ExpectErrors: true})
	o.offerRefused()
	o.next()
	o.Stop()
	o.Exec(`UPDATE sendonce.river_job SET attempt = 24, state = 'available', scheduled_at = now() WHERE kind = 'outcome_webhook'`)
	o.Start()
	o.Until("the job is discarded", func() bool { return o.Count(webhooks+` AND state = 'discarded'`) == 1 })
	lines := o.Logs.FilterMessageSnippet("gave up on a webhook").All()
	require.Len(t, lines, 1)
	require.Equal(t, "shipped-1", lines[0].ContextMap()["notice_id"])
}

func TestAHangingReceiverHoldsUpNeitherSendingNorStop(t *testing.T) {
	o := start(t, hang, servicetest.Options{})
	o.Offer(servicetest.Notices(0, 60)...)
	o.Until("every webhook worker hangs", func() bool { return o.Count(webhooks+` AND state = 'running'`) == 50 })
	o.Offer(servicetest.Notice(60))
	o.AwaitSent("shipped-60")
	require.Len(t, o.Sim.Texts(servicetest.Phone(60)), 1)

	// A stop that waited for a post's timeout, or a send that did, would leave that error on its job.
	o.Stop()
	require.Zero(t, o.Count(webhooks+` AND (state = 'running' OR attempt > 0 OR errors::text LIKE '%timed out%')`))

	o.status.Store(http.StatusOK)
	o.Start()
	o.Until("every webhook gets through", func() bool { return o.Count(webhooks+` AND state <> 'completed'`) == 0 })
}

func TestOnlyAWorkingReplicaSwitchesWebhooksOff(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{NoWork: true})
	o.Stop()
	o.Options.Env["SENDONCE_WEBHOOK_URL"] = ""
	o.Start()
	o.cancelOne(1)
	require.Equal(t, 1, o.Count(webhooks))

	o.Stop()
	o.Options.NoWork = false
	o.Start()
	o.cancelOne(2)
	o.AwaitPasses(1)
	require.Equal(t, 1, o.Count(webhooks))
	require.Equal(t, 1, o.Count(webhooks+` AND state = 'available'`), "it waits for a replica with a URL")
}

func TestAnUnreadableJobIsKeptAndNotPosted(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{})
	o.Exec(`INSERT INTO sendonce.river_job (kind, queue, args)
		VALUES ('outcome_webhook', 'webhook', '{"v": 2}'), ('outcome_webhook', 'webhook', '{"sequence": "one"}')`)
	o.Until("both are set aside", func() bool { return o.Count(webhooks+` AND state = 'pending' AND metadata ? 'problem'`) == 2 })
	require.Empty(t, o.deliveries)
}
