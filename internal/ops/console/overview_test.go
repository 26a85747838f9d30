package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

func TestOverviewSaysWhatWaitsAndWhy(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	admin := asAdmin(t, shop)
	// The schema is a copy, and in a slow run old enough for a silent reconciler to raise an alarm.
	shop.Exec(`UPDATE sendonce.heartbeat SET seen_at = now() WHERE name = 'reconciler'`)
	admin.get("/").says(t, http.StatusOK, "No alarms", "Every customer of the last day has been told", "No notice has come in yet")

	notices := servicetest.Notices(1, 4)
	notices[3].SendAfter = notice.At(time.Now().Add(time.Hour))
	shop.Offer(notices...)
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusOK)
	shop.SetPaused(true)
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "default", "the credentials were refused"))
	shop.Exec(`UPDATE lab.entry SET ready_at = now() - interval '1 hour' WHERE id = 'shipped-2'`)
	shop.Exec(`INSERT INTO sendonce.river_job (kind, args, max_attempts, state, metadata) VALUES ('x', '{}', 1, 'pending', '{"problem": "no notice id"}')`)
	shop.Exec(`INSERT INTO sendonce.river_queue (name, paused_at) VALUES ('webhook', now())`)

	overview := admin.get("/")
	overview.says(t, http.StatusOK, "4 customers have not been told", "2 Sending is paused", "1 Scheduled for later", "Not sent 1 No message exists", "UTC: 1 not sent",
		"Sending was paused", "The queue webhook was paused", "Alarm: "+alarm.SendingStalled, "Warning: "+alarm.UnreadableInput, "no notice id")
	require.Contains(t, overview.html, `href="/runbook#sendoncesendingstalled"`)
	require.Len(t, admin.get(overview.link(t, "Pending (paused)")).listed(), 2)
	require.NotContains(t, overview.text, "No alarms")
	require.Equal(t, []string{"shipped-4", "shipped-3", "shipped-2", "shipped-1"}, overview.listed())
}

func TestEachCountLinksToJustThatMany(t *testing.T) {
	t.Parallel()
	shop := busyShop(t)
	admin := asAdmin(t, shop)
	// One customer was told by a resend, and another was missed too long ago to count.
	for _, n := range servicetest.Notices(1, 2) {
		shop.Sim.Script(n.To, simulator.Undelivered(30003), simulator.Normal())
		shop.Offer(n)
		shop.Await(n.ID, notice.Undelivered)
	}
	shop.Exec(`UPDATE lab.entry SET closed_at = now() - interval '2 days', version = version + 1 WHERE id = 'shipped-2'`)
	admin.post("/notices/shipped-1/resend", "")
	shop.Await("shipped-1~2", notice.Delivered)

	overview := admin.get("/")
	overview.says(t, http.StatusOK, "4 customers have not been told")
	counts := regexp.MustCompile(`href="(/notices\?[^"]+)">(?:<b>|[\w ]+</a></h3>\s*<p class="figure">)?(\d+)`).FindAllStringSubmatch(overview.html, -1)
	require.Len(t, counts, 1+4+len(notice.States()))
	for _, count := range counts {
		list := admin.get(html.UnescapeString(count[1]))
		require.Equal(t, count[2], strconv.Itoa(len(list.listed())), count[1])
		require.Contains(t, list.html, "<h1>"+count[2]+" notice", count[1])
	}
}

func TestAWrongTokenIsNeverAllClear(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{ExpectErrors: true, Unverified: true, Env: servicetest.Env{"TWILIO_AUTH_TOKEN": strings.Repeat("0", 32)}})
	shop.Offer(servicetest.Notice(1))
	support := asSupport(t, shop)
	shop.Until("the overview warns", func() bool { return strings.Contains(support.get("/").text, "Warning: "+alarm.SendingHeld) })
	require.NotContains(t, support.get("/").text, "No alarms")
	shop.Until("the customer is told whose fault it is", func() bool {
		return strings.Contains(support.get("/notices/shipped-1").text, "a problem with our own texting account")
	})
}

func TestTheRunbookHasEveryAnchorThatIsLinkedTo(t *testing.T) {
	t.Parallel()
	runbook := asSupport(t, servicetest.Start(t, servicetest.Options{NoWork: true})).get("/runbook")
	require.Contains(t, runbook.html, "<table>")
	require.NotRegexp(t, `href="[a-z./-]+\.md`, runbook.html)
	for _, name := range alarm.Names() {
		require.Contains(t, runbook.html, `id="`+alarm.Alarm{Name: name}.Anchor()+`"`)
	}
	for _, link := range regexp.MustCompile(`href="#([^"]+)"`).FindAllStringSubmatch(runbook.html, -1) {
		require.Contains(t, runbook.html, `id="`+link[1]+`"`)
	}
}

func TestOverviewCountsTheOutboxOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{NoWork: true, ExpectErrors: true})
	shop.Options.Env["SENDONCE_OUTBOX_URL"] = shop.DatabaseURL
	shop.Start()
	shop.Offer(servicetest.Notice(1))
	asAdmin(t, shop).get("/").says(t, http.StatusOK, "The outbox cannot be read", "At least 1 customer has")
	asAdmin(t, shop).get("/customer/export?contact=ann@example.com").says(t, http.StatusServiceUnavailable, "The outbox could not be read")

	// The ledger refuses this id, so its row stays in the outbox.
	shop.Exec(`ALTER TABLE sendonce.notice ADD CHECK (id <> 'late')`)
	shop.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (created_at, payload)
		VALUES (now() - interval '1 hour', '{"id": "late", "to": "+12025550142", "text": "Hello."}')`)
	asAdmin(t, shop).get("/").says(t, http.StatusOK, "1 customer has not been told, and 1 more in the outbox", "Alarm: "+alarm.OutboxStalled)
	asAdmin(t, shop).get("/outbox?rows=waiting").says(t, http.StatusOK, "1 row in the outbox", "Hello.")
	require.Contains(t, asAdmin(t, shop).get("/customer/export?contact=%2B12025550142").html, "Hello.")
}

func TestADatabaseErrorIsNeverAnEmptyPage(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, ExpectErrors: true, Unverified: true})
	shop.Offer(servicetest.Notice(1))
	shop.Exec(`ALTER SCHEMA sendonce RENAME TO gone`)
	admin := asAdmin(t, shop)
	for _, path := range []string{"/", "/notices", "/notices/shipped-1", "/notices/shipped-1/cancel", "/search?q=%2B12025550101"} {
		admin.get(path).says(t, http.StatusServiceUnavailable, "The ledger could not be read")
	}
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusServiceUnavailable, "may or may not have been recorded")
}

func TestASmallOutageHasItsCauseAtOnce(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	n := servicetest.Notice(1)
	shop.Sim.Script(n.To, simulator.ServerError(false))
	shop.Offer(n)
	shop.Await(n.ID, notice.Unconfirmed)
	shop.AwaitPasses(2)
	support := asSupport(t, shop)
	require.Regexp(t, `The latest text got no clear answer [^.]*50\d`, support.get("/").text)

	shop.Offer(servicetest.Notice(2))
	shop.Await("shipped-2", notice.Delivered)
	require.NotContains(t, support.get("/").text, "no clear answer")
}

func TestWithNoWorkerNothingIsSaidToBeSending(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true})
	n := servicetest.Notice(1)
	shop.Offer(n)
	shop.LeaveInDoubt(n, false, nil)
	asSupport(t, shop).get("/").says(t, http.StatusOK, "Nothing is being sent")
	asSupport(t, shop).get("/notices/"+n.ID).says(t, http.StatusOK, "we were interrupted while sending it", "Ask an admin to start sendonce serve")
}

func TestAnAlarmListsJustWhatItCounted(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true, Env: servicetest.Env{"SENDONCE_PAGE_COUNT": "1", "SENDONCE_PAGE_AGE": "1h"}})
	notices := servicetest.Notices(1, 8)
	notices[1].SendAfter = notice.At(time.Now().Add(time.Hour))
	shop.Offer(notices...)
	for _, n := range notices[2:4] {
		shop.LeaveInDoubt(n, false, &gateway.Error{Class: gateway.Unknown, Detail: "timeout"})
	}
	for i, fault := range []gateway.Fault{gateway.FaultGateway, gateway.FaultRecipient} {
		id := notices[4+i].ID
		receipt := gateway.Receipt{MessageID: "SM" + id, State: notice.Undelivered, Fault: fault}
		_, err := shop.Ledger.Adopt(t.Context(), shop.Get(id).Entry, lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromCallback})
		require.NoError(t, err)
	}
	shop.LeaveInDoubt(notices[6], false, &gateway.Error{Class: gateway.Held, Fault: gateway.FaultSender, Detail: "refused"})
	shop.LeaveInDoubt(notices[7], false, &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "too fast"})
	shop.Exec(`UPDATE lab.entry SET ready_at = now() - interval '1 hour' WHERE id IN ('shipped-1', 'shipped-7', 'shipped-8');
		UPDATE lab.entry SET first_post_at = now() - interval '10 minutes' WHERE id = 'shipped-3';
		UPDATE lab.entry SET closed_at = now() - interval '2 hours' WHERE state = 'undelivered';
		UPDATE sendonce.heartbeat SET seen_at = now()`)

	admin := asAdmin(t, shop)
	overview := admin.get("/")
	for name, want := range map[string][]string{
		alarm.SendingStalled: {"shipped-8", "shipped-7", "shipped-1"}, alarm.SenderRefused: {"shipped-7"}, alarm.UnconfirmedBacklog: {"shipped-3"}, alarm.CustomersMissed: {"shipped-5"},
	} {
		link := regexp.MustCompile(`(?s)` + name + `</h2>.*?href="([^"]+)"`).FindStringSubmatch(overview.html)
		require.NotNil(t, link, "no %s in %s", name, overview.text)
		list := admin.get(html.UnescapeString(link[1]))
		require.Equal(t, want, list.listed(), name)
		require.Contains(t, list.html, "<h1>"+strconv.Itoa(len(want))+" notice", name)
		require.Equal(t, want, admin.get(list.address+"&id=shipped-1&id=shipped-3&id=shipped-5&id=shipped-6&id=shipped-7&id=shipped-8").listed(), name)
	}
}
