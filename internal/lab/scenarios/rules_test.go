package scenarios_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// quietHours is a span of UTC's clock, counted from now. A test that needs it to the minute calls this after newShop, which can wait for minutes.
func quietHours(from, until time.Duration) string {
	now := time.Now().UTC()
	return now.Add(from).Format("15:04") + "-" + now.Add(until).Format("15:04")
}

func TestSendAfterHoldsANoticeUntilItsTime(t *testing.T) {
	s := newShop(t, options{})
	later, at := first, time.Now().Add(3*time.Second)
	later.SendAfter = notice.At(at)
	s.Offer(later)
	s.addJobs(first.ID, 1) // As a retry in River UI would, this runs before its time.
	s.Start()

	s.AwaitSent(first.ID)
	s.requireTexts(first.To, 1)
	require.False(t, s.Sim.Posts(first.To)[0].ArrivedAt.Before(at))
}

func TestAfterFiveDaysOldNoticesExpireAndTheRestWaitForMorning(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_TIME_ZONE": "UTC"}})
	s.Options.Env["SENDONCE_QUIET_HOURS"] = quietHours(-2*time.Hour, 2*time.Hour)
	old, asleep, awake := servicetest.Notice(0), servicetest.Notice(1), servicetest.Notice(2)
	old.OccurredAt = notice.At(time.Now().Add(-5 * 24 * time.Hour))
	awake.TimeZone = "Asia/Kathmandu"
	s.Offer(old, asleep, awake)
	s.Start()

	require.Equal(t, notice.Expired, s.Await(old.ID, notice.NotSent).Reason)
	s.AwaitSent(awake.ID)
	job := s.awaitJob(asleep.ID, rivertype.JobStateScheduled)
	require.WithinDuration(t, time.Now().Add(2*time.Hour), job.ScheduledAt, 3*time.Minute)
	require.Equal(t, notice.WaitQuietHours, s.Get(asleep.ID).Reason)
	require.Zero(t, s.Status().Due, "a notice that waits for morning must page nobody")
	s.requireTexts(asleep.To, 0)
	require.Equal(t, 1, s.Sim.PostCount())

	// Morning comes.
	s.Stop()
	s.Options.Env["SENDONCE_QUIET_HOURS"] = quietHours(-4*time.Hour, -time.Hour)
	s.Exec(`UPDATE sendonce.river_job SET state = 'available', scheduled_at = now() WHERE state = 'scheduled'`)
	s.Start()
	s.AwaitSent(asleep.ID)
}

func TestNoticesExpireWhileSendingIsPaused(t *testing.T) {
	s := newShop(t, options{})
	s.SetPaused(true)
	s.Start()
	stale, fresh := servicetest.Notice(0), servicetest.Notice(1)
	stale.ExpiresAt = notice.At(time.Now().Add(time.Second))
	s.Offer(stale, fresh)

	require.Equal(t, notice.Expired, s.Await(stale.ID, notice.NotSent).Reason)
	require.Equal(t, notice.WaitPaused, s.Get(fresh.ID).Reason)
	require.Zero(t, s.Sim.PostCount())

	s.SetPaused(false)
	s.AwaitSent(fresh.ID)
	s.requireTexts(stale.To, 0)
}

func TestTheValidityPeriodEndsAtExpiryOrQuietHours(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_TIME_ZONE": "UTC"}})
	s.Options.Env["SENDONCE_QUIET_HOURS"] = quietHours(time.Hour, 2*time.Hour)
	s.Start()
	expiring, quiet, neither := servicetest.Notice(0), servicetest.Notice(1), servicetest.Notice(2)
	expiring.ExpiresAt = notice.At(time.Now().Add(10 * time.Minute))
	neither.TimeZone = "Asia/Tokyo"
	s.Offer(expiring, quiet, neither)
	s.awaitAllSent(3)

	for to, most := range map[string]int{expiring.To: 600, quiet.To: 3600, neither.To: 36000} {
		validity := s.Sim.Texts(to)[0].ValidityPeriod
		require.LessOrEqual(t, validity, most)
		require.Greater(t, validity, most-180)
	}
}

func TestAllowListsBlockWithNoRequest(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]string{"SENDONCE_COUNTRIES": "US,CA", "SENDONCE_ONLY_TO": first.To} {
		t.Run(setting, func(t *testing.T) {
			s := start(t, options{Env: env{setting: value}})
			jamaican := notice.Notice{ID: "jm-1", To: "+18765550142", Text: "Your parcel is on its way."}
			s.Offer(first, jamaican)

			require.Equal(t, notice.Blocked, s.Await(jamaican.ID, notice.NotSent).Reason)
			s.AwaitSent(first.ID)
			s.requireTexts(jamaican.To, 0)
			require.Equal(t, 1, s.Sim.PostCount())
		})
	}
}

func TestNoRuleTurnsDoubtIntoNotSent(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]string{"SENDONCE_COUNTRIES": "GB", "SENDONCE_EXPIRE_AFTER": "1s", "SENDONCE_RETAIN": "1s"} {
		t.Run(setting, func(t *testing.T) {
			s := newShop(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", setting: value}})
			s.failReads(http.StatusInternalServerError)
			s.Offer(first)
			s.dieMidCall(first, true)
			s.addJobs(first.ID, 1)
			s.Start()

			s.Await(first.ID, notice.Unconfirmed)
			s.AwaitPasses(2)
			s.Sim.SetReadHook(nil)
			require.NotContains(t, states(s.AwaitSent(first.ID)), notice.NotSent)
			s.requireTexts(first.To, 1)
		})
	}
}

func TestTheRateKeepsTheBacklogWhereItCanBeCanceled(t *testing.T) {
	// A notice waits longer than an attempt's timeout, and must lose none of it.
	s := start(t, options{Env: env{"SENDONCE_RATE": "4"}})
	notices := servicetest.Notices(0, 200)
	s.Offer(notices...)
	require.Equal(t, notice.WaitRate, s.Get(notices[199].ID).Reason)
	require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return s.Sim.MessageCount() >= 13 }))

	s.SetPaused(true)
	for _, n := range notices {
		_, _ = s.Ledger.Cancel(t.Context(), n.ID, "operator") // Those that have gone out refuse.
	}
	s.SetPaused(false)
	s.awaitJobsEnded()

	messages := s.Sim.Messages()
	require.Greater(t, messages[12].CreatedAt.Sub(messages[0].CreatedAt), 2*time.Second)
	require.EqualValues(t, len(notices)-len(messages), s.Status().NotSent[notice.Canceled])
	require.Less(t, len(messages), len(notices)/2)
}

func TestMoreWaitersThanTheRateCanServeDoNotStarveEachOther(t *testing.T) {
	// The long timeout makes 100 workers, of which 20 get their turn within one wait.
	s := start(t, options{Env: env{"SENDONCE_RATE": "2", "SENDONCE_CONCURRENCY": "100", "SENDONCE_ATTEMPT_TIMEOUT": "1m"}})
	s.Offer(servicetest.Notices(0, 200)...)
	s.Until("sending goes on past the first wait", func() bool { return s.Sim.MessageCount() >= 26 })
}

func TestAClosedNoticeLosesItsNumberAndTextButNotItsMemory(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_RETAIN": "1s"}})
	s.Offer(first)
	messageID := s.Await(first.ID, notice.Delivered).MessageID
	s.Until("it is erased", func() bool { return s.Get(first.ID).To == "" })

	require.Equal(t, messageID, s.Get(first.ID).MessageID)
	require.Zero(t, s.Count(`SELECT count(*) FROM (SELECT n::text FROM sendonce.notice n UNION ALL SELECT j::text FROM sendonce.river_job j) row (text)
		WHERE text LIKE '%2025550100%' OR text LIKE '%has shipped%'`))
	require.Zero(t, s.Count(`SELECT count(twin) FROM sendonce.entry`))
	s.offerAgain(first)
	s.requireTexts(first.To, 1)
}

func TestForgetErasesCancelsAndNamesWhatIsInDoubt(t *testing.T) {
	s := start(t, options{})
	notices := servicetest.Notices(0, 3)
	for i := range notices {
		notices[i].To = first.To
	}
	notices[2].SendAfter = notice.At(time.Now().Add(time.Hour))
	s.Offer(notices[0])
	s.AwaitSent(notices[0].ID)
	s.Sim.Script(first.To, simulator.ServerError(false))
	s.Offer(notices[1:]...)
	s.Await(notices[1].ID, notice.Unconfirmed)

	forgotten, err := customer.Of(s.Ledger).Forget(t.Context(), first.To, "operator")
	require.NoError(t, err)
	require.Equal(t, 1, forgotten.Canceled)
	require.Equal(t, 2, forgotten.Erased)
	require.Equal(t, []string{notices[1].ID}, forgotten.Left)
	require.Equal(t, notice.Unconfirmed, s.Get(notices[1].ID).State)
	require.Empty(t, s.Get(notices[2].ID).Text)
}
