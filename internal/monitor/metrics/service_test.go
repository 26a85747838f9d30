package metrics_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func get(t *testing.T, url string) (status int, body string) {
	response, err := http.Get(url + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func requireLines(t *testing.T, body string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		require.Contains(t, body, "\n"+line+"\n")
	}
}

func TestScrapeFollowsTheLedger(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{
		"SENDONCE_PAGE_COUNT": "7", "SENDONCE_PAGE_AGE": "20m", "SENDONCE_ATTEMPT_TIMEOUT": "20s", "SENDONCE_SETTLE": "10m",
	}})
	_, body := get(t, shop.URL)
	requireLines(t, body,
		`sendonce_open_notices{state="unconfirmed"} 0`, `sendonce_closed_notices{reason="absent",state="not_sent"} 0`,
		`sendonce_attempts_total{outcome="unexpected"} 0`, `sendonce_gateway_duration_seconds_count 0`,
		`sendonce_page_threshold_notices 7`, `sendonce_page_threshold_seconds 1200`, `sendonce_paused 0`)
	require.NotContains(t, body, "sendonce_oldest_", "an empty backlog has no oldest notice")
	require.NotContains(t, body, "sendonce_outbox_", "the outbox is off")
	require.Contains(t, body, "go_goroutines")
	require.Contains(t, body, "process_cpu_seconds_total")

	sent, refused := servicetest.Notice(1), servicetest.Notice(2)
	shop.Sim.Script(refused.To, simulator.Refuse(simulator.CodeOptedOut))
	shop.Offer(sent, refused)
	shop.Await(sent.ID, notice.Delivered)
	shop.Await(refused.ID, notice.NotSent)
	// The callbacks can outrun the reply, which is what counts the attempt.
	shop.Until("both attempts have ended", func() bool {
		return shop.Count(`SELECT count(*) FROM sendonce.river_job WHERE queue = 'send' AND finalized_at IS NULL`) == 0
	})
	shop.SetPaused(true)

	_, body = get(t, shop.URL)
	requireLines(t, body,
		`sendonce_closed_notices{reason="",state="delivered"} 1`, `sendonce_closed_notices{reason="opted_out",state="not_sent"} 1`,
		`sendonce_recent_closed_notices{state="undelivered"} 0`, `sendonce_paused 1`,
		`sendonce_attempts_total{outcome="receipt"} 1`, `sendonce_attempts_total{outcome="rejected"} 1`, `sendonce_gateway_duration_seconds_count 2`)
	require.NotRegexp(t, `\+1202|shipped`, body)
}

func TestScrapeCountsMailRepliesAndCost(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.AddMailbox(mailbox.Options{})
	shop.Start()
	_, body := get(t, shop.URL)
	require.NotContains(t, body, "sendonce_brand_today_cost", "an unknown price is not zero")

	text := servicetest.Notice(1)
	shop.Offer(text, notice.Notice{ID: "mail", Email: "ann@example.com", Text: "Shipped"})
	shop.Await(text.ID, notice.Delivered)
	shop.Await("mail", notice.Accepted)
	shop.Reply(text.To, "Stop please")
	shop.Until("the reply and the price are stored", func() bool { return shop.Status().Replies.LastDay.Stop == 1 && shop.Get(text.ID).Price != "" })

	_, body = get(t, shop.URL)
	requireLines(t, body, `sendonce_day_closed_mails{state="accepted"} 1`, `sendonce_brand_day_replies{brand="default",kind="stop"} 1`,
		`sendonce_unread_reply_senders 0`, `sendonce_unpriced_texts 0`)
	if today := time.Now().UTC().Truncate(24 * time.Hour); shop.Get(text.ID).CreatedAt.After(today) {
		requireLines(t, body, `sendonce_brand_today_cost{brand="default",currency="USD"} `+simulator.SegmentPrice)
	}
	require.NotRegexp(t, `\+1202|ann@|please`, body)

	shop.Exec(`INSERT INTO sendonce.reply_reading (sender, failing, failing_since) VALUES ('another', true, to_timestamp(1000))`)
	_, body = get(t, shop.URL)
	requireLines(t, body, `sendonce_unread_reply_senders 1`, `sendonce_unread_replies_timestamp_seconds 1000`)
}

func TestFailedQueryIsAFailedScrape(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	shop.Offer(servicetest.Notices(1, 3)...)
	shop.Exec(`ALTER TABLE sendonce.pause RENAME TO mislaid`)
	status, body := get(t, shop.URL)
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.NotContains(t, body, "sendonce_")

	shop.Exec(`ALTER TABLE sendonce.mislaid RENAME TO pause`)
	_, body = get(t, shop.URL)
	requireLines(t, body, `sendonce_open_notices{state="pending"} 3`, `sendonce_due_notices 3`)
}
