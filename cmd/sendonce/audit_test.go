package main

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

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
		sh.ok("pause")
		shop.Start()
		offer(neverSent...)
		offer(sentSince...)
		offer(sentBefore...)
		sh.ok("cancel", "shipped-10")
		before := decoded[audit.Report](t, sh.fails("--fix adopts", "audit", "--since", "1h", "--json").stdout)
		require.Equal(t, []int{22, 6, 16}, []int{before.Messages, before.Owned, before.Remaining()})
		require.Regexp(t, `not_sent +shipped-10 .*adopted`, sh.ok("audit", "--since", "1h", "--fix"))
		require.Contains(t, sh.ok("show", "shipped-10"), "by an audit")
		shop.Stop()
		sh.ok("resume")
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
	for _, n := range append(servicetest.Notices(100, 1100), notices[0], notices[1], notices[1]) {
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
	sh.fails("keeps the audit from judging 1104 messages", "audit", "--since", "2h", "--fix")
	shop.Sim.SetMaskedNumbers(false)
	sh.setting("TWILIO_AUTH_TOKEN=wrong").fails("changed nothing", "audit", "--since", "2h")

	shown := sh.fails("2 findings left", "audit", "--since", "2h", "--fix").stdout
	for _, want := range []string{`wrong_absent +shipped-0 .*adopted`, `in_doubt +shipped-1 .*adopted`, `duplicate +shipped-1 `, `unclear +shipped-2 `, `matching no notice +1100\n`} {
		require.Regexp(t, want, shown)
	}
	require.Equal(t, notice.Canceled, shop.Get("shipped-0~2").Reason)
	require.Equal(t, notice.Pending, shop.Get("shipped-2").State)
	sh.fails("1 finding left", "audit", "--since", "2h", "--fix", "--assign", older.ID+"=shipped-2")
	require.Equal(t, older.ID, shop.Get("shipped-2").MessageID)
}

func TestAuditCannotVouchForNumbersThatTheGatewayRewrites(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.Offer(notice.Notice{ID: "shipped-1", To: "+551187654321", Text: "Seu pedido foi enviado."})
	shop.Sim.Inject(simulator.Message{To: "+5511987654321", Body: "Seu pedido foi enviado."})

	shellAt(t, shop).fails("may have rewritten the numbers of 1 message", "audit", "--since", "1h", "--fix")
}
