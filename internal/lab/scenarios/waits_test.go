package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

func TestTwinsFollowEachOtherWithoutWaitingForAReconcileInterval(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_RECONCILE_EVERY": "10m", "SENDONCE_SETTLE": "30m", "SENDONCE_ATTEMPT_TIMEOUT": "20s", "SENDONCE_SAME_TEXT_LIMIT": "off"}})
	s.AddReplica()
	twins := servicetest.Notices(0, 20)
	for i := range twins {
		twins[i].To, twins[i].Text = first.To, fmt.Sprint("Your parcel has shipped: https://shop.example/t/", i%10)
	}
	s.Offer(twins...)
	s.awaitAllSent(len(twins))
	require.Len(t, s.Sim.Texts(first.To), len(twins))
}

func TestATwinWaitsForTheDoubtAheadOfIt(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "30m"}})
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.Reset(true))
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)
	twin := first
	twin.ID = "twin"
	s.Offer(twin)
	s.Until("the twin waits", func() bool { return s.Get(twin.ID).Reason == notice.WaitTwin })
	s.requireTexts(first.To, 1)

	s.Sim.SetListHidden(false)
	s.AwaitSent(twin.ID)
	s.requireTexts(first.To, 2)
}

func TestRemovingQuietHoursReleasesWhatWaitsForThem(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_TIME_ZONE": "UTC", "SENDONCE_QUIET_HOURS": quietHours(-2*time.Hour, 2*time.Hour)}})
	s.Offer(first)
	s.awaitJob(first.ID, rivertype.JobStateScheduled)
	waiting := s.Get(first.ID).Sequence
	s.AwaitPasses(2)
	require.Equal(t, waiting, s.Get(first.ID).Sequence, "it was woken though the quiet hours stand")

	s.Stop()
	s.Options.Env["SENDONCE_QUIET_HOURS"] = ""
	s.Start()
	s.AwaitSent(first.ID)
}

func TestAPostGetsAUsefulLifeOrIsNotMade(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_TIME_ZONE": "UTC"}})
	// Quiet hours begin when the next minute does.
	s.Options.Env["SENDONCE_QUIET_HOURS"] = quietHours(time.Minute, time.Hour)
	s.Start()
	expiring := servicetest.Notice(1)
	expiring.TimeZone, expiring.ExpiresAt = "Asia/Tokyo", notice.At(time.Now().Add(30*time.Second))
	s.Offer(first, expiring)

	s.AwaitSent(expiring.ID)
	require.Equal(t, 60, s.Sim.Texts(expiring.To)[0].ValidityPeriod)
	s.Until("it waits for morning", func() bool { return s.Get(first.ID).Reason == notice.WaitQuietHours })
	require.Empty(t, s.Sim.Posts(first.To))
}

func TestALockedRowHoldsUpItsOwnNoticeAlone(t *testing.T) {
	const locked, free = 3, 100
	s := newShop(t, options{Env: env{"SENDONCE_ATTEMPT_TIMEOUT": "5s"}})
	s.Offer(servicetest.Notices(0, locked)...)
	s.Exec(`UPDATE lab.entry SET expires_at = now() WHERE id = 'shipped-1'; DELETE FROM sendonce.river_job WHERE args ->> 'notice_id' = 'shipped-2'`)
	tx, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `SELECT FROM sendonce.open FOR UPDATE`)
	require.NoError(t, err)
	s.Start()
	s.Offer(servicetest.Notices(locked, free)...)

	s.awaitAllSent(free)
	s.AwaitPasses(2)
	_, err = s.Actions().Cancel(t.Context(), ask(first.ID))
	require.ErrorIs(t, err, ledger.ErrLocked)
	require.Equal(t, free, s.Sim.PostCount())

	require.NoError(t, tx.Rollback(t.Context()))
	s.awaitAllSent(free + locked - 1)
}
