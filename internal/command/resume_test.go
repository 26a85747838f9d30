package command

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/notice"
)

// moved returns a shop with one pending notice, whose ledger has served and was then restored elsewhere.
func moved(t *testing.T, env servicetest.Env) (*servicetest.Shop, shell) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: env, ExpectErrors: true})
	shop.Stop()
	shop.Offer(servicetest.Notice(0))
	shop.Exec(`UPDATE sendonce.home SET run = 'another', place = 'another'`)
	return shop, shellAt(t, shop)
}

func TestEveryCommandNamesWhatAMovedLedgerWaitsFor(t *testing.T) {
	shop, sh := moved(t, nil)
	const both = `(?s).*resume --real.*resume --copy`
	require.Regexp(t, `Sending +This ledger has moved: it is in another database`+both+`.*ALARM SendonceLedgerMoved`, sh.fails("paging", "status", "--check").stdout)
	require.Regexp(t, `fail +home +This ledger has moved`+both, sh.run("doctor").stdout)
	require.Regexp(t, both, sh.ok("show", "shipped-0"))
	require.Regexp(t, both, sh.ok("pause"))
	sh.fails("resume --real", "resume")

	require.Regexp(t, "This is the real ledger.*Sending is still paused", sh.ok("resume", "--real"))
	require.Regexp(t, "no longer paused.*waits for a catch-up", sh.ok("resume"))
	require.Equal(t, notice.WaitCatchingUp, decoded[statusReport](t, sh.ok("status", "--json", "--check")).Home.Halt)
	require.Regexp(t, `warn +home .*waits for the last posts`, sh.run("doctor").stdout)
	shop.Start()
	shop.AwaitSent("shipped-0")
	sh.diagnoses(verdicts{"home": doctor.OK})
	require.Equal(t, 1, shop.Sim.PostCount())
}

func TestResumeTakesItsFlagsOnlyWhereTheyHaveAUse(t *testing.T) {
	shop, sh := moved(t, nil)
	sh.fails("only with --real", "resume", "--nothing-lost")
	sh.fails("only with --real", "resume", "--copy", "--since", "1h")
	sh.fails("in the future", "resume", "--real", "--since", "2999-01-01")
	for _, flags := range []string{"--real --copy", "--real --brand default", "--copy --route default", "--real --since 1h --nothing-lost"} {
		sh.fails("none of the others", strings.Fields("resume "+flags)...)
	}
	require.Equal(t, notice.WaitMoved, shop.Status().Home.Halt)

	require.Contains(t, sh.ok("resume", "--real", "--since", "2020-03-01"), "since 2020-03-01 00:00:00 UTC")
	require.WithinDuration(t, time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC), shop.Status().Home.Mark, 0)
	require.Contains(t, sh.ok("resume", "--real", "--nothing-lost"), "without a catch-up")
	require.Empty(t, shop.Status().Home.Halt)
	sh.fails("has not moved", "resume", "--copy")
	require.Equal(t, notice.Pending, shop.Get("shipped-0").State)
}

func TestDoctorFailsForTheOutletsThatACopyRefuses(t *testing.T) {
	orders := pgtest.Empty(t)
	pgtest.Exec(t, orders, outbox.Schema)
	shop, sh := moved(t, servicetest.Env{
		"SENDONCE_OUTBOX_URL": orders, "SENDONCE_WEBHOOK_URL": "http://127.0.0.1:1/hooks", "SENDONCE_WEBHOOK_SECRET": "whsec_" + strings.Repeat("c2VjcmV0", 6),
	})
	require.Contains(t, sh.ok("resume", "--copy"), "canceled: 1")
	require.Equal(t, notice.Canceled, shop.Get("shipped-0").Reason)
	require.Regexp(t, `fail +home .*SENDONCE_OUTBOX_URL and SENDONCE_WEBHOOK_URL`, sh.run("doctor").stdout)
	sh.setting("SENDONCE_OUTBOX_URL=", "SENDONCE_WEBHOOK_URL=http://127.0.0.1:1/staging").diagnoses(verdicts{"home": doctor.OK})
}
