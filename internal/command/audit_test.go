package command

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ops/audit"
	"github.com/sendonce/sendonce/notice"
)

// backUp copies a database that nothing else may be connected to, and returns the copy's URL.
func backUp(t *testing.T, url string) string {
	parsed, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	name := parsed.Database
	admin := pgtest.Pool(t, pgtest.Empty(t))
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name+"_backup TEMPLATE "+name)
	require.NoError(t, err)
	return strings.Replace(url, "/"+name+"?", "/"+name+"_backup?", 1)
}

func TestTheWayBackFromARestoredBackup(t *testing.T) {
	t.Parallel()
	onBothGateways(t, func(t *testing.T, env servicetest.Env) {
		// The shop's own ledger is not used. Bird forgets its keys at once, as it would in a long outage.
		lost := pgtest.Migrated(t)
		env["DATABASE_URL"] = lost
		shop := servicetest.New(t, servicetest.Options{Env: env, Simulator: simulator.Options{KeyLifetime: time.Nanosecond, MaxPageSize: 7}})
		offer := func(notices ...notice.Notice) { shellAt(t, shop).typing(asLines(t, notices...)).ok("send") }
		drain := func(messages int) {
			shop.Start()
			// The shop announces changes only in its own database, so this has to poll.
			require.Eventually(t, func() bool {
				counts := decoded[statusReport](t, shellAt(t, shop).ok("status", "--json")).Counts
				return counts[notice.Pending]+counts[notice.Sending]+counts[notice.Unconfirmed] == 0
			}, servicetest.Patience, 100*time.Millisecond)
			shop.Stop()
			require.Equal(t, messages, shop.Sim.MessageCount())
		}
		twin := func(id string) notice.Notice {
			return notice.Notice{ID: id, To: servicetest.Phone(99), Text: "A parcel has shipped."}
		}
		sentBefore, waitingAtBackup := append(servicetest.Notices(0, 5), twin("twin-1")), servicetest.Notices(5, 5)
		sentSince, neverSent := append(servicetest.Notices(10, 10), twin("twin-2")), append(servicetest.Notices(20, 5), twin("twin-3"))

		offer(sentBefore...)
		drain(6)
		offer(waitingAtBackup...)
		restored := backUp(t, lost)
		offer(sentSince...)
		drain(22)

		shop.Options.Env["DATABASE_URL"] = restored
		sh := shellAt(t, shop)
		shop.Start()
		offer(neverSent...)
		offer(sentSince...)
		offer(sentBefore...)
		sh.ok("cancel", "shipped-10")
		before := decoded[audit.Report](t, sh.fails("--fix adopts", "audit", "--since", "1h", "--json").stdout)
		require.Equal(t, []int{22, 6, 16}, []int{before.Messages, before.Owned, before.Remaining()})
		require.Regexp(t, `in_doubt +shipped-10 .*adopted`, sh.ok("audit", "--since", "1h", "--fix"))
		require.Contains(t, sh.ok("show", "shipped-10"), "by an audit")
		shop.Stop()
		sh.ok("resume", "--real")
		drain(28)

		for n := range 25 {
			require.Len(t, shop.Sim.Texts(servicetest.Phone(n)), 1)
		}
		require.Len(t, shop.Sim.Texts(servicetest.Phone(99)), 3)
		require.Equal(t, 28, decoded[audit.Report](t, sh.ok("audit", "--since", "1h", "--json")).Owned)
	})
}

func TestAuditReportsEachKindOfFinding(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	notices := servicetest.Notices(0, 3)
	shop.Offer(notices...)
	leaveUnconfirmed(t, shop, "shipped-0")
	leaveUnconfirmed(t, shop, "shipped-1")
	sh.ok("resolve", "shipped-0", "--absent")
	sh.ok("resend", "shipped-0")
	shop.Sim.InjectHistory(900, time.Second, simulator.Message{From: simulator.OtherFrom, Body: "Hello", CreatedAt: time.Now().Add(-time.Hour)})
	for _, n := range []notice.Notice{notices[0], notices[1], notices[1]} {
		shop.Sim.Inject(simulator.Message{To: n.To, Body: n.Text, CreatedAt: time.Now().Add(-time.Hour)})
	}
	older := shop.Sim.Inject(simulator.Message{To: notices[2].To, Body: notices[2].Text, CreatedAt: time.Now().Add(-time.Hour)})

	sh.fails("--since is required", "audit")
	sh.fails("in the future", "audit", "--since", "2999-01-01")
	require.Zero(t, decoded[audit.Report](t, sh.ok("audit", "--since", "10m", "--json")).Messages)
	shop.Sim.SetRedacted(true)
	sh.fails("keeps the audit from judging 4 messages", "audit", "--since", "2h", "--fix")
	shop.Sim.SetRedacted(false)
	shop.Sim.SetMaskedNumbers(true)
	sh.fails("keeps the audit from judging 4 messages", "audit", "--since", "2h", "--fix")
	shop.Sim.SetMaskedNumbers(false)
	sh.setting("TWILIO_AUTH_TOKEN=wrong").fails("changed nothing", "audit", "--since", "2h")

	shown := sh.fails("2 findings left", "audit", "--since", "2h", "--fix").stdout
	for _, want := range []string{`wrong_absent +shipped-0 .*adopted`, `in_doubt +shipped-1 .*adopted`, `duplicate +shipped-1 `, `unclear +shipped-2 `, `matching no notice +900\n`} {
		require.Regexp(t, want, shown)
	}
	require.Equal(t, notice.Canceled, shop.Get("shipped-0~2").Reason)
	require.Equal(t, notice.Pending, shop.Get("shipped-2").State)
	left := sh.fails("1 finding left", "audit", "--since", "2h", "--fix", "--json", "--assign", older.ID+"=shipped-2")
	require.Equal(t, older.ID, shop.Get("shipped-2").MessageID)
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce.incident WHERE kind = 'second_message' AND notice_id = 'shipped-1'`))
	duplicates := slices.DeleteFunc(decoded[audit.Report](t, left.stdout).Findings, func(f audit.Finding) bool { return f.Fixed })
	sh.ok("audit", "--since", "2h", "--set-aside", duplicates[0].MessageID)
}

func TestAuditMatchesANumberInEitherForm(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.Sim.SetRewriteNumbers(true)
	for i, to := range []string{"+551187654321", "+5521987654321", "+541155550142", "+5491155550143", "+525555550142"} {
		n := notice.Notice{ID: "shipped-" + number(i), To: to, Text: "Enviado."}
		shop.Offer(n)
		receipt, err := shop.Actions().Routes.Routes[0].Gateway.SendOnce(t.Context(), gateway.Message{Key: gateway.Key(n.ID), To: to, Text: n.Text}, nil)
		require.NoError(t, err)
		shellAt(t, shop).ok("audit", "--since", "1h", "--fix")
		require.Equal(t, receipt.MessageID, shop.Get(n.ID).MessageID)
	}
}

func TestAuditAdoptsNeitherAnotherSendersMessageNorAnotherParcels(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	n := notice.Notice{ID: "parcel-2", To: servicetest.Phone(0), Text: "Shipped: https://shop.example/track/2"}
	shop.Offer(n)
	foreign := shop.Sim.Inject(simulator.Message{To: n.To, From: simulator.OtherFrom, Body: n.Text})
	require.Equal(t, 1, decoded[audit.Report](t, sh.ok("audit", "--since", "1h", "--fix", "--json")).OtherSenders)
	sh.fails("--assign had no effect on "+foreign.ID, "audit", "--since", "1h", "--fix", "--assign", foreign.ID+"=parcel-2")

	shop.Sim.Inject(simulator.Message{To: n.To, Body: "Shipped: https://shop.example/track/1"})
	sh.fails("no notice matches 1 message", "audit", "--since", "1h", "--fix")
	require.Equal(t, notice.Pending, shop.Get(n.ID).State)
}

func TestOurUnmatchedMessagesFailAnAuditUntilTheyAreSetAside(t *testing.T) {
	t.Parallel()
	onBothGateways(t, func(t *testing.T, env servicetest.Env) {
		shop := servicetest.New(t, servicetest.Options{Env: env})
		sh := shellAt(t, shop)
		plant := func(n int, age time.Duration) string {
			return shop.Sim.Inject(simulator.Message{
				Protocol: simulator.Protocol(env["SENDONCE_GATEWAY"]), To: servicetest.Phone(n), Body: "Hello", CreatedAt: time.Now().Add(-age),
			}).ID
		}
		fails := func(cause string, args ...string) audit.Report {
			return decoded[audit.Report](t, sh.fails(cause, append([]string{"audit", "--since", "1h", "--fix", "--json"}, args...)...).stdout)
		}
		for n := range 49 {
			plant(n, 10*time.Minute)
		}
		sh = sh.setting("SENDONCE_CANARY_TO=" + servicetest.Phone(99))
		plant(99, 10*time.Minute)
		seen := fails("no notice matches 49 messages")
		require.Len(t, seen.Unexplained, 49)

		// A message that is listed late was not among those that the operator saw.
		plant(49, 20*time.Minute)
		seen = fails("token of --set-aside was refused", "--set-aside", seen.SetAsideToken)
		require.Len(t, seen.Unexplained, 50)

		newer := plant(50, time.Minute)
		left := fails("no notice matches 1 message", "--set-aside", seen.SetAsideToken)
		require.Equal(t, newer, left.Unexplained[0].MessageID)
		sh.fails("cannot be set aside", "audit", "--since", "1h", "--set-aside", newer+"x")
		sh.ok("audit", "--since", "1h", "--set-aside", newer, "--set-aside", seen.SetAsideToken)
		require.Equal(t, 51, decoded[audit.Report](t, sh.ok("audit", "--since", "1h", "--fix", "--json")).SetAside)
	})
}

func TestOnlyAMessageSetAsideByNameStaysAsideWhenANoticeMatchesIt(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	notices := servicetest.Notices(0, 2)
	inBulk := shop.Sim.Inject(simulator.Message{To: notices[0].To, Body: notices[0].Text})
	byName := shop.Sim.Inject(simulator.Message{To: notices[1].To, Body: notices[1].Text})
	seen := decoded[audit.Report](t, sh.fails("2 messages", "audit", "--since", "1h", "--json").stdout)
	sh.ok("audit", "--since", "1h", "--set-aside", seen.SetAsideToken+", "+byName.ID)

	sh.ok("pause")
	shop.Offer(notices...)
	sh.ok("audit", "--since", "1h", "--fix")
	require.Equal(t, []string{inBulk.ID, ""}, []string{shop.Get("shipped-0").MessageID, shop.Get("shipped-1").MessageID})
	sh.ok("audit", "--since", "1h", "--fix", "--assign", byName.ID+"=shipped-1")
	require.Equal(t, byName.ID, shop.Get("shipped-1").MessageID)
	require.Contains(t, sh.ok("show", "shipped-1"), "we sent it by ")
}

func TestADuplicateAndATokenAreSetAsideTogether(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Unverified: true})
	sh, n := shellAt(t, shop), servicetest.Notice(0)
	shop.Offer(n)
	shop.AwaitSent(n.ID)
	duplicate := shop.Sim.Inject(simulator.Message{To: n.To, Body: n.Text})
	shop.Sim.Inject(simulator.Message{To: servicetest.Phone(1), Body: "Hello", CreatedAt: time.Now().Add(time.Second)})
	seen := decoded[audit.Report](t, sh.run("audit", "--since", "1h", "--json").stdout)
	require.Len(t, seen.Unexplained, 1)
	sh.ok("audit", "--since", "1h", "--set-aside", seen.SetAsideToken, "--set-aside", duplicate.ID)
}

func TestAuditReadsOnlyItsWindowAndFailsWhereThatCouldHideAQueuedMessage(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{Simulator: simulator.Options{MaxPageSize: 50}})
	sh := shellAt(t, shop)
	shop.Sim.InjectHistory(2000, time.Minute, simulator.Message{Body: "Old", CreatedAt: time.Now().Add(-2 * time.Hour)})
	shop.Sim.SetQueuedPlace(simulator.QueuedLast)
	require.Contains(t, sh.ok("audit", "--since", "1h"), "queue may be missing")
	require.Equal(t, 1, shop.Sim.Reads())
	sh.ok("audit", "--since", "1h", "--fix", "--queue-empty")
	sh.fails("only with --fix", "audit", "--since", "1h", "--queue-empty")

	n := servicetest.Notice(0)
	shop.Offer(n)
	queued := shop.Sim.Inject(simulator.Message{To: n.To, Body: n.Text, Status: "queued"})
	sh.fails("Add --whole-log", "audit", "--since", "1h", "--fix")
	sh.ok("audit", "--since", "1h", "--fix", "--whole-log")
	require.Equal(t, queued.ID, shop.Get(n.ID).MessageID)
}

func TestAuditRetriesAPageAndReportsAReadThatKeepsFailing(t *testing.T) {
	t.Parallel()
	onBothGateways(t, func(t *testing.T, env servicetest.Env) {
		shop := servicetest.New(t, servicetest.Options{Env: env, Simulator: simulator.Options{MaxPageSize: 5}})
		sh := shellAt(t, shop)
		shop.Sim.InjectHistory(12, time.Second, simulator.Message{Protocol: simulator.Protocol(env["SENDONCE_GATEWAY"]), From: simulator.OtherFrom, Body: "Hello"})
		shop.Sim.FailListOnce(2)
		require.Equal(t, 12, decoded[audit.Report](t, sh.ok("audit", "--since", "1h", "--fix", "--json")).Messages)
		require.Equal(t, 1, shop.Sim.FaultCounts()["list_502"])

		shop.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault {
			return simulator.ReadFault{Status: http.StatusTooManyRequests, RetryAfter: time.Second}
		})
		sh.fails("changed nothing", "audit", "--since", "1h", "--fix")
	})
}
