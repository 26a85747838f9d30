package scenarios_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func (s *shop) offerAgain(n notice.Notice) {
	s.t.Helper()
	result, err := enqueue.Tx(s.t.Context(), s.Pool, n)
	require.NoError(s.t, err)
	require.Equal(s.t, enqueue.Repeated, result.Status)
}

func TestOneIDOfferedManyTimesIsOneText(t *testing.T) {
	s := start(t, options{})
	var offers sync.WaitGroup
	for range 8 {
		offers.Go(func() {
			_, err := enqueue.Tx(t.Context(), s.Pool, first)
			assert.NoError(t, err)
		})
	}
	offers.Wait()
	s.awaitJob(first.ID, rivertype.JobStateCompleted)

	s.Exec(`DELETE FROM sendonce.river_job WHERE kind = 'send_notice'`)
	s.offerAgain(first)
	s.requireTexts(first.To, 1)
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice'`))
}

func TestAnOrderThatRollsBackSendsNothing(t *testing.T) {
	s := start(t, options{})
	tx, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = enqueue.Tx(t.Context(), tx, first)
	require.NoError(t, err)
	require.NoError(t, tx.Rollback(t.Context()))

	s.requireTexts(first.To, 0)
	_, err = readback.Of(s.Ledger).Get(t.Context(), first.ID)
	require.ErrorIs(t, err, ledger.ErrNotFound)
}

func TestTwentyRunsWithNoOutcomeRecordedSendOneText(t *testing.T) {
	s := start(t, options{})
	s.Exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON sendonce.outcome FOR EACH ROW
		WHEN (NEW.message_id IS NOT NULL) EXECUTE FUNCTION refuse()`)
	s.Offer(first)
	s.AwaitPosts(first.To, 1)
	s.addJobs(first.ID, 20)
	s.Await(first.ID, notice.Unconfirmed)
	s.addJobs(first.ID, 20)

	s.Exec(`DROP TRIGGER refuse ON sendonce.outcome`)
	s.AwaitSent(first.ID)
	s.awaitJobsEnded()
	s.requireTexts(first.To, 1)
	require.Len(t, s.Sim.Posts(first.To), 1)
}

func TestRacingAndRetriedJobsMakeOneRequest(t *testing.T) {
	s := newShop(t, options{Simulator: simulator.Options{Latency: 100 * time.Millisecond}})
	s.Offer(first)
	s.addJobs(first.ID, 7)
	s.Start()
	s.AddReplica()
	s.AwaitSent(first.ID)
	s.awaitJobsEnded()

	_, err := s.riverUI().JobRetry(t.Context(), s.Get(first.ID).JobID)
	require.NoError(t, err)
	s.awaitJobsEnded()
	s.requireTexts(first.To, 1)
	require.Len(t, s.Sim.Posts(first.To), 1)
}

func (s *shop) dieMidCall(n notice.Notice, posted bool) {
	s.t.Helper()
	s.LeaveInDoubt(n, posted, nil)
}

func TestTheReconcilerTakesOverFromAWorkerThatDiedMidCall(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks})
	s.Offer(first)
	s.dieMidCall(first, true)
	s.Start()

	require.Contains(t, states(s.AwaitSent(first.ID)), notice.Unconfirmed)
	s.requireTexts(first.To, 1)
}

func TestAPendingNoticeWithNoLiveJobGetsANewOne(t *testing.T) {
	s := newShop(t, options{})
	losses := []string{
		`DELETE FROM sendonce.river_job`,
		`UPDATE sendonce.river_job SET state = 'discarded', finalized_at = now()`,
		`UPDATE sendonce.river_job SET state = 'completed', finalized_at = now()`,
		`UPDATE sendonce.river_job SET state = 'cancelled', finalized_at = now()`, // By us, not by an operator.
		`UPDATE sendonce.river_job SET state = 'running', attempt = 1, attempted_at = now() - interval '30 seconds'`,
	}
	notices := servicetest.Notices(0, len(losses))
	s.Offer(notices...)
	for i, loss := range losses {
		s.Exec(fmt.Sprint(loss, ` WHERE id = `, s.Get(notices[i].ID).JobID))
	}
	s.Start()

	s.awaitAllSent(len(notices))
	s.awaitJobsEnded()
	require.Equal(t, len(notices), s.Sim.MessageCount())
}

func TestAnOperatorsCancelInRiverUICancelsTheNotice(t *testing.T) {
	s := start(t, options{})
	later := first
	later.SendAfter = notice.At(time.Now().Add(time.Hour))
	s.Offer(later)
	_, err := s.riverUI().JobCancel(t.Context(), s.Get(first.ID).JobID)
	require.NoError(t, err)

	record := s.Await(first.ID, notice.NotSent)
	require.Equal(t, notice.Canceled, record.Reason)
	require.Equal(t, "River UI", record.History[len(record.History)-1].By)
	s.requireTexts(first.To, 0)
}

func TestACancelInRiverUIOutlivesItsDeletedJob(t *testing.T) {
	s := newShop(t, options{})
	s.Offer(first)
	_, err := s.riverUI().JobCancel(t.Context(), s.Get(first.ID).JobID)
	require.NoError(t, err)
	_, err = s.riverUI().JobDelete(t.Context(), s.Get(first.ID).JobID)
	require.NoError(t, err)
	s.Start()

	require.Equal(t, notice.Canceled, s.Await(first.ID, notice.NotSent, notice.Delivered).Reason)
	s.requireTexts(first.To, 0)
}

func TestAJobCancelledMidCallStillRecordsItsReceipt(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "30s"}})
	reply := make(chan struct{})
	s.Sim.Script(first.To, simulator.Fault{ReplyGate: reply})
	s.Offer(first)
	s.AwaitPosts(first.To, 1)
	_, err := s.riverUI().JobCancel(t.Context(), s.Get(first.ID).JobID)
	require.NoError(t, err)
	s.AwaitPasses(1)
	close(reply)

	require.Equal(t, []notice.State{notice.Pending, notice.Sending, notice.Accepted}, states(s.AwaitSent(first.ID))[:3])
	s.requireTexts(first.To, 1)
}

func TestAnUnreadableJobIsKeptNamedAndReadAgainAtTheNextStart(t *testing.T) {
	s := start(t, options{})
	s.Exec(`INSERT INTO sendonce.river_job (kind, queue, max_attempts, args) VALUES
		('send_notice', 'send', 1, '{"notice_id": {"v": 2}}'), ('send_notice', 'send', 1, '{"ref": "shipped-0"}'), ('send_parcel', 'send', 1, '{}')`)
	s.Offer(first)
	s.AwaitSent(first.ID)

	s.Until("all are set aside", func() bool { return s.Status().UnreadableJobs == 3 })
	s.AwaitPasses(1)
	unreadable := s.Status().Unreadable
	require.Len(t, unreadable, 3)
	require.Contains(t, unreadable[2].Problem, `"send_parcel"`)
	require.Equal(t, 1, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE args = '{"notice_id": {"v": 2}}' AND finalized_at IS NULL`))

	s.Stop()
	s.Exec(`UPDATE sendonce.river_job SET args = '{"notice_id": "shipped-0"}' WHERE args ? 'ref'`)
	s.Start()
	s.Until("the readable one has run", func() bool {
		return s.Status().UnreadableJobs == 2 && s.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice' AND state = 'completed'`) == 2
	})
	s.requireTexts(first.To, 1)
}

func TestNoWorkTakesNoticesAndSendsNothing(t *testing.T) {
	s := start(t, options{NoWork: true})
	s.Offer(first)
	s.Stop()
	require.Equal(t, 0, s.Count(`SELECT count(*) FROM sendonce.river_queue`), "a queue was worked")
	require.Empty(t, s.Sim.Posts(first.To))

	s.Options.NoWork = false
	s.Start()
	s.AwaitSent(first.ID)
}
