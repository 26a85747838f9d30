package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestListFilters(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(servicetest.Notices(9, 3)...)
	sh.ok("cancel", "shipped-10")
	ids := func(args ...string) (ids []string) {
		for _, n := range decoded[noticeList](t, sh.ok(append([]string{"list", "--json"}, args...)...)).Notices {
			ids = append(ids, n.ID)
		}
		return ids
	}
	require.Equal(t, []string{"shipped-11", "shipped-10", "shipped-9"}, ids("--since", "1h"))
	require.Equal(t, []string{"shipped-10"}, ids("--state", "Not-Sent", "--reason", "cancelled")) //nolint:misspell // As people type it.
	require.Equal(t, []string{"shipped-10", "shipped-11"}, ids("--prefix", "shipped-1"))
	require.Equal(t, []string{"shipped-9"}, ids("--to", "202.555.0109", "--country", "US"))
	require.Equal(t, []string{"shipped-11"}, ids("--order", "#11"))
	shop.Exec(`UPDATE lab.entry SET brand = 'acme' WHERE id <> 'shipped-9'`)
	require.Equal(t, []string{"shipped-11", "shipped-10"}, ids("--brand", "acme"))
	require.Equal(t, []string{"shipped-11", "shipped-10"}, ids("--brand", "acme", "--brand", "other"))
	require.Equal(t, []string{"shipped-9"}, ids("--brand", "default"))
	require.Empty(t, ids("--until", "3d"))
	require.Contains(t, sh.run("list", "--limit", "2").stderr, "raise --limit")

	sh.fails("must be one of pending,", "list", "--state", "failed")
	sh.fails("write --reason absent", "list", "--state", "absent")
	sh.fails("must be one of rejected,", "list", "--reason", "lost")
	sh.fails("give its --country", "list", "--to", "202 555 0109")
	sh.fails("earlier than --until", "list", "--since", "1h", "--until", "2h")
	sh.fails("above zero", "list", "--limit", "0")
}

func TestShowGoesByTheSettingsOfTheService(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_COUNTRIES": "GB"}})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(servicetest.Notice(1))
	require.Contains(t, sh.ok("show", "shipped-1"), "It is waiting its turn.")
	shop.Start()
	require.Contains(t, sh.ok("show", "shipped-1"), "has not gone out, and will not")
}

func TestATextCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	const text = "Grüße \x1b[31m\u009b\u202e\r\n\t\x7f"
	shop.Offer(notice.Notice{ID: "a", To: servicetest.Phone(0), Text: text})
	for _, args := range [][]string{{"show", "a"}, {"list"}, {"show", "a", "--json"}, {"list", "--json"}} {
		require.NotRegexp(t, "[\x1b\u009b\u202e\r\t\x7f]", sh.ok(args...))
	}
	require.Contains(t, sh.ok("show", "a"), `Grüße \x1b[31m\u009b\u202e\r\n\t\x7f`)
	require.Equal(t, text, decoded[explainedNotice](t, sh.ok("show", "a", "--json")).Text)
	sh.fails(`b\x1b: no notice has that id`, "show", "b\x1b")
}

func TestStatusSaysWhatHoldsSendingBack(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(servicetest.Notices(0, 3)...)
	sh.ok("pause")
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "default", "the credentials are wrong"))
	shop.Exec(`UPDATE sendonce.heartbeat SET seen_at = now() - interval '1 hour' WHERE name = 'reconciler';
		UPDATE sendonce.river_job SET state = 'pending', metadata = '{"problem": "it has no notice id"}' WHERE id = 1`)
	shown := sh.ok("status")
	for _, want := range []string{`Waiting +3\n`, `Sending +paused for .* by .* \(command\)`, `held for .*credentials are wrong`, `pending +3  \(3 due`, `job 1 +it has no notice id`, `ALARM .*Reconciler`} {
		require.Regexp(t, want, shown)
	}
}

func TestTheOutboxIsCountedOrSaidToBeUnreadable(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL).setting("SENDONCE_OUTBOX_URL=" + shop.DatabaseURL)
	shop.Offer(servicetest.Notices(0, 2)...)
	require.Contains(t, sh.fails("outbox cannot be read", "status").stdout, "at least 2")
	require.Nil(t, decoded[statusReport](t, sh.run("status", "--json").stdout).Waiting)
	sh.fails("outbox may hold the number", "forget", servicetest.Phone(7))

	shop.Exec(sh.ok("outbox", "schema"))
	shop.Exec(`INSERT INTO sendonce_outbox (payload, problem) VALUES
		('` + asLines(t, servicetest.Notice(1)) + `', NULL), ('` + asLines(t, servicetest.Notice(2)) + `', NULL), ('{oops', 'it is not JSON')`)
	require.EqualValues(t, 3, *decoded[statusReport](t, sh.ok("status", "--json")).Waiting)
	require.Regexp(t, `(?s)1 row waiting, 1 stuck.*it is not JSON +\{oops`, sh.ok("outbox"))
	require.Contains(t, sh.ok("forget", servicetest.Phone(2)), "1 row waiting, 1 stuck")
	require.JSONEq(t, `{"retried": 1}`, sh.ok("outbox", "retry", "--json"))
	require.Contains(t, sh.ok("outbox"), "0 stuck")
}
