package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

func TestStatusShowsWarningsAndChecksOnlyPages(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	require.NoError(t, installation.Of(shop.Ledger).ReportChannel(t.Context(), installation.Webhooks, installation.ChannelReport{Failures: 7, Cause: "the receiver answered 500"}))
	require.NoError(t, installation.Of(shop.Ledger).ReportChannel(t.Context(), installation.CallbacksOf("default"), installation.ChannelReport{Failures: 2, Cause: "the signature is wrong"}))
	shop.Exec(`UPDATE sendonce.channel SET since = now() - interval '1 hour';
		INSERT INTO sendonce.river_queue (name, paused_at, updated_at) VALUES ('retry', now(), now())`)
	shown := sh.ok("status", "--check")
	for _, want := range []string{`Queue +retry paused`, `Webhooks +7 failed in a row.*500`, `Callbacks +2 refused`, `WARNING SendonceWebhooksFailing: .*500`} {
		require.Regexp(t, want, shown)
	}

	require.NoError(t, shop.Ledger.NoteSecondMessage(t.Context(), "shipped-7", "SM2"))
	require.Regexp(t, `ALARM SendonceSecondText: .*\n +Notices: shipped-7`, sh.fails("paging: 1 alarm", "status", "--check").stdout)
	status := decoded[statusReport](t, sh.ok("status", "--json"))
	require.Len(t, status.Alarms, 1)
	require.Equal(t, alarm.Page, status.Alarms[0].Severity)
	require.Len(t, status.Warnings, 2)
}
