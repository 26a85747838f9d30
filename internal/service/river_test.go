package service

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// midnight is a schedule that is due at once. River asks it again when that run has ended.
type midnight struct{ asked atomic.Int32 }

func (m *midnight) Next(now time.Time) time.Time {
	return now.Add(time.Duration(m.asked.Add(1)-1) * time.Hour)
}

func TestMidnightDuringADumpLeavesNoInvalidIndex(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Migrated(t)
	settings, err := config.Load([]string{
		"DATABASE_URL=" + url, "SENDONCE_GATEWAY=bird", "BIRD_API_KEY=" + simulator.BirdKey, "BIRD_FROM=" + simulator.BirdFrom, "BIRD_BASE_URL=http://127.0.0.1:1",
	}, config.NeedGateway)
	require.NoError(t, err)
	s, err := Start(ctx, settings, Options{Log: zap.NewNop(), NoWork: true})
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Stop(ctx)) }()
	pool := pgtest.Pool(t, url)
	dump, err := pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM sendonce.river_job`})
	require.NoError(t, err)
	defer func() { _ = dump.Rollback(ctx) }()

	jobs, err := s.riverConfig(ctx)
	require.NoError(t, err)
	schedule := &midnight{}
	jobs.ReindexerSchedule, jobs.ReindexerTimeout, jobs.TestOnly = schedule, 200*time.Millisecond, true
	client, err := river.NewClient(riverpgxv5.New(s.ledger.Pool()), jobs)
	require.NoError(t, err)
	require.NoError(t, client.Start(context.WithoutCancel(ctx)))
	require.Eventually(t, func() bool { return schedule.asked.Load() > 1 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, client.Stop(ctx))

	leftovers, err := postgres.ReindexLeftovers(ctx, pool)
	require.NoError(t, err)
	require.Empty(t, leftovers)
}
