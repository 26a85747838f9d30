package scenarios_test

import (
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestQuietHoursFollowTheNumbersOwnClock(t *testing.T) {
	// It is night in the Azores for half an hour more. In Lisbon, an hour ahead, it has been day for half an hour.
	azores, err := notice.Zone("Atlantic/Azores")
	require.NoError(t, err)
	now := time.Now().In(azores)
	morning := now.Add(30 * time.Minute)
	s := start(t, options{Env: env{
		"SENDONCE_TIME_ZONE": "auto", "SENDONCE_QUIET_HOURS": now.Add(-time.Hour).Format("15:04") + "-" + morning.Format("15:04"),
	}})
	either, inLisbon, inTokyo := servicetest.Notice(0), servicetest.Notice(1), servicetest.Notice(2)
	either.To, inLisbon.To, inLisbon.TimeZone, inTokyo.To = "+351912345678", "+351912345679", "Europe/Lisbon", "+819012345678"
	s.Offer(either, inLisbon, inTokyo)

	s.AwaitSent(inLisbon.ID)
	s.AwaitSent(inTokyo.ID)
	require.WithinDuration(t, morning, s.awaitJob(either.ID, rivertype.JobStateScheduled).ScheduledAt, 2*time.Minute)
	waiting := s.Get(either.ID)
	require.Equal(t, notice.WaitQuietHours, waiting.Reason)
	s.requireTexts(either.To, 0)
	require.Equal(t, waiting.Entry.Version, s.Get(either.ID).Entry.Version, "the reconciler must leave it asleep")

	// A zone that the shop sets holds for every number, and releases what waits.
	s.Stop()
	s.Options.Env["SENDONCE_TIME_ZONE"] = "Europe/Lisbon"
	s.Start()
	s.AwaitSent(either.ID)
	s.requireTexts(either.To, 1)
}
