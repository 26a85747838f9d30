package service

import (
	"fmt"
	"testing"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

func TestIdleBrandsShareOnePoll(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Migrated(t)
	pool := pgtest.Pool(t, url)
	driver, err := postgres.NewRiverDriver(ctx, pool)
	require.NoError(t, err)
	defer driver.Close()
	polls := &sharedPolls{RiverDriver: driver, ledger: ledger.New(pool, lifecycle.Timing{}), pollOnly: true}
	fetch := func(brand string) int {
		found, err := polls.GetExecutor().JobGetAvailable(ctx, &riverdriver.JobGetAvailableParams{Queue: rivertable.BrandQueue(brand), MaxToLock: 1, Schema: postgres.Schema})
		require.NoError(t, err)
		return len(found.Jobs)
	}
	offer := func(brand string) {
		_, err := enqueue.Tx(ctx, pool, notice.Notice{ID: brand, Brand: brand, To: "+12025550142", Text: "Shipped."})
		require.NoError(t, err)
	}
	keepFresh := func() { polls.jobsReadAt = time.Now().Add(time.Hour) }

	require.Zero(t, fetch("a"))
	keepFresh()
	asked := pool.Stat().AcquireCount()
	for i := range 200 {
		require.Zero(t, fetch(fmt.Sprint("brand", i)))
	}
	require.Equal(t, asked, pool.Stat().AcquireCount())

	offer("default")
	require.Equal(t, 1, fetch("default"), "a shop with one brand waits for nothing")

	listener := polls.GetListener(&riverdriver.GetListenenerParams{Schema: postgres.Schema})
	require.NoError(t, listener.Connect(ctx))
	defer func() { require.NoError(t, listener.Close(ctx)) }()
	require.NoError(t, listener.Listen(ctx, "river_insert"))
	offer("announced")
	pgtest.Exec(t, url, `NOTIFY "sendonce.river_insert"`)
	_, err = listener.WaitForNotification(ctx)
	require.NoError(t, err)
	require.Equal(t, 1, fetch("announced"))

	offer("unannounced")
	polls.jobsReadAt = time.Time{}
	require.Equal(t, 1, fetch("unannounced"))

	pgtest.Exec(t, url, `INSERT INTO sendonce.river_queue (name, paused_at, updated_at) VALUES ('send_a', now(), now())`)
	paused, err := polls.GetExecutor().QueueGet(ctx, &riverdriver.QueueGetParams{Name: "send_a", Schema: postgres.Schema})
	require.NoError(t, err)
	require.NotNil(t, paused.PausedAt)
	_, err = polls.GetExecutor().QueueGet(ctx, &riverdriver.QueueGetParams{Name: "send_b", Schema: postgres.Schema})
	require.ErrorIs(t, err, rivertype.ErrNotFound)
}
