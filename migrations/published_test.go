package migrations_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/migrations"
)

func TestTheReleasesPausesAndPublishedSettingsSurvive(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Empty(t)
	require.NoError(t, migrations.UpBefore(ctx, url, "027"))
	pgtest.Exec(t, url, `INSERT INTO sendonce.river_queue (name, paused_at, updated_at) VALUES ('send', '2026-03-01Z', '2026-03-01Z');
		INSERT INTO sendonce.pause (kind, name) VALUES ('route', 'spare');
		INSERT INTO sendonce.feature VALUES ('webhooks');
		INSERT INTO sendonce.brand VALUES ('acme', '{spare,main}');
		INSERT INTO sendonce.rules (working, settings) VALUES (true, '{"quiet_hours": "21:00-08:00"}')`)
	require.NoError(t, migrations.Up(ctx, url))

	store := ledger.New(pgtest.Pool(t, url), lifecycle.Timing{})
	status, err := report.Of(store).Status(ctx)
	require.NoError(t, err)
	require.NotNil(t, status.PausedAt)
	require.Equal(t, "2026-03-01", status.PausedAt.UTC().Format("2006-01-02"))
	require.Empty(t, status.PausedQueues, "the pause is no longer River's to forget")
	require.Equal(t, report.RoutePaused, status.Route("spare").Health)
	require.Equal(t, []string{"spare", "main"}, status.Brand("acme").Routes)
	features, err := installation.Of(store).Features(ctx)
	require.NoError(t, err)
	require.Equal(t, []installation.Feature{installation.FeatureWebhooks}, features)
	rules, err := installation.Of(store).Rules(ctx)
	require.NoError(t, err)
	require.Equal(t, "21:00-08:00", rules.QuietHours)
}
