package scenarios_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

func volumeAlarms(s *servicetest.Shop) []alarm.Alarm {
	return alarm.Evaluate(s.Status(), alarm.Thresholds{PageCount: 10, PageAge: alarm.ControlLimit})
}

// awaitDailyLimit returns once no process may begin another post.
func awaitDailyLimit(s *servicetest.Shop, limit int) {
	s.Until("the limit is used up", func() bool {
		return s.Count("SELECT count(*) FROM sendonce.outcome WHERE message_id IS NOT NULL") >= limit &&
			s.Count("SELECT count(*) FROM sendonce.allowance WHERE until > now()")+s.Count("SELECT count(*) FROM sendonce.doubt") == 0
	})
}

func TestReplicasTogetherStopAtTheDailyLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{5, 150} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			t.Parallel()
			s := servicetest.Start(t, servicetest.Options{Env: patient(env{"SENDONCE_DAILY_LIMIT": fmt.Sprint(limit)})})
			s.AddReplica()
			s.AddReplica()
			s.Offer(servicetest.Notices(0, limit+40)...)
			awaitDailyLimit(s, limit)
			require.Len(t, s.Messages(), limit)
			require.Equal(t, installation.Volume{Sent: int64(limit), Limit: int64(limit)}, s.Status().Brands[0].Volume)
			require.True(t, alarm.Has(volumeAlarms(s), alarm.DailyLimit))
			require.Zero(t, s.Count("SELECT count(*) FROM sendonce.open WHERE version > 1"), "waiting writes nothing")
		})
	}
}

func TestNoticesAtTheDailyLimitGoOnceOlderMessagesStopCounting(t *testing.T) {
	t.Parallel()
	s := servicetest.New(t, servicetest.Options{Env: patient(env{"SENDONCE_DAILY_LIMIT": "3"})})
	s.SetFile("brands: {default: {routes: default}, free: {routes: default, daily_limit: off}, small: {routes: default, daily_limit: 1}}")
	box := s.AddMailbox(mailbox.Options{})
	s.Exec(pgtest.InsertClosed(`SELECT 'old-' || n, '+12025559999', 'old ' || n, CASE WHEN n < 3 THEN 'delivered' ELSE 'not_sent' END,
		CASE WHEN n < 3 THEN '' ELSE 'rejected' END, NULL, NULL, now() - interval '23 hours' FROM generate_series(1, 9) n`))
	s.Options.Unverified = true // The simulator never saw those.
	s.Start()
	s.Offer(servicetest.Notice(0))
	s.AwaitSent(servicetest.Notice(0).ID)

	urgent, mail, others := servicetest.Notice(1), notice.Notice{ID: "mail", Email: "zoe@example.com", Text: "It is on its way."}, servicetest.Notices(10, 6)
	urgent.Priority = notice.High
	for i := range others {
		others[i].Brand = []string{"free", "free", "small"}[i%3]
	}
	s.Offer(append(others, urgent, mail)...)
	awaitDailyLimit(s, 3+4+1)
	require.Len(t, s.Messages(), 1+4+1)
	require.Empty(t, box.Mails())
	require.Equal(t, notice.WaitDailyLimit, s.Get(urgent.ID).Reason)
	require.Equal(t, notice.WaitDailyLimit, s.Get(mail.ID).Reason)
	overview, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/", nil)
	require.NoError(t, err)
	overview.SetBasicAuth("admin", servicetest.AdminPassword)
	page, err := http.DefaultClient.Do(overview)
	require.NoError(t, err)
	defer page.Body.Close()
	shown, err := io.ReadAll(page.Body)
	require.NoError(t, err)
	require.Contains(t, string(shown), "3 of 3 sent in 24 hours")
	require.Contains(t, string(shown), alarm.DailyLimit)

	s.Exec(`UPDATE sendonce.total_change SET period = period - interval '70 minutes' WHERE period < now() - interval '20 hours';
		UPDATE sendonce.total SET period = period - interval '70 minutes' WHERE period BETWEEN now() - interval '24 hours' AND now() - interval '20 hours'`)
	s.AwaitSent(urgent.ID)
	s.Await(mail.ID, notice.Accepted)
	require.Equal(t, []string{urgent.Text}, s.SentTo(urgent.To))
}

func TestWithNoLimitAFloodPagesAndIsSent(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t, servicetest.Options{Unverified: true})
	past := func(daysAgo, notices int) {
		s.Exec(pgtest.InsertCosts(fmt.Sprintf("SELECT (now() AT TIME ZONE 'UTC')::date - %d, 'default', 'US', 'default', '', %d, 0, 0, 0, 0", daysAgo, notices)))
	}
	pagesAfter := func(more int) bool {
		s.Exec(pgtest.InsertCounts(fmt.Sprintf("SELECT now(), 'delivered', '', %d", more)))
		return alarm.Has(volumeAlarms(s), alarm.UnusualVolume)
	}
	past(6, 100)
	require.False(t, pagesAfter(2000), "there is no week of history")
	past(7, 10)
	past(40, 9000)
	past(0, 2000)
	require.False(t, pagesAfter(-1001), "999 is too few")
	require.True(t, pagesAfter(1))
	past(20, 300)
	require.False(t, pagesAfter(499))
	require.True(t, pagesAfter(1))

	s.Offer(servicetest.Notice(0))
	s.AwaitSent(servicetest.Notice(0).ID)
	require.Zero(t, s.Count("SELECT count(*) FROM sendonce.allowance"))
}
