package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestAMailServerThatIsDownHoldsMailAndDelaysNoText(t *testing.T) {
	s := startMail(t, options{})
	s.box.SetDown(true)
	var mails []notice.Notice
	for n := range 30 {
		mails = append(mails, emailOnly(100+n))
	}
	s.Offer(mails...)
	s.Offer(first)

	s.AwaitSent(first.ID)
	for _, n := range mails {
		require.Zero(t, s.awaitReason(n.ID, notice.WaitHeld).Attempts)
	}
	s.AwaitPasses(2)
	require.Less(t, s.box.Connections(), len(mails), "each mail asked the server by itself")
	_, err := s.Ledger.Cancel(t.Context(), mails[0].ID, "operator")
	require.NoError(t, err)

	s.box.SetDown(false)
	for _, n := range mails[1:] {
		s.Await(n.ID, notice.Accepted)
	}
	s.requireMails(1, mails[1:]...)
	s.requireMails(0, mails[0])
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.heartbeat WHERE name LIKE 'hold:%'`))
}

func TestTheMailOfAProcessThatDiedIsNotRepeated(t *testing.T) {
	s := newMailShop(t, options{})
	withJob, withoutJob := emailOnly(0), emailOnly(1)
	s.Offer(withJob, withoutJob)
	for _, id := range []string{withJob.ID, withoutJob.ID} {
		_, err := s.Ledger.Change(t.Context(), id, func(e *lifecycle.Entry) error {
			e.WordMail(lifecycle.Mail{})
			_, err := e.Begin(lifecycle.MailContract(), e.JobID, false)
			return err
		})
		require.NoError(t, err)
	}
	s.Exec(fmt.Sprint(`DELETE FROM sendonce.river_job WHERE id = `, s.Get(withoutJob.ID).JobID))
	s.Start()

	s.awaitCount(notice.Unconfirmed, 2)
	s.requireMails(0, withJob, withoutJob)
	require.Zero(t, s.box.Connections())
	require.Equal(t, 2, s.Count(`SELECT count(*) FROM sendonce.entry WHERE state = 'unconfirmed' AND due_at IS NULL`))
}

func TestAStopWaitsForTheLastReplyAndForNothingBeforeIt(t *testing.T) {
	s := startMail(t, options{})
	afterDot, beforeDot := emailOnly(0), emailOnly(1)
	s.box.Inject(
		mailbox.Fault{At: mailbox.AtDot, Address: afterDot.Email, Stall: 3 * time.Second},
		mailbox.Fault{At: mailbox.AtRecipient, Address: beforeDot.Email, Times: 1, Stall: mailbox.Forever},
	)
	s.Offer(afterDot, beforeDot)
	mailtest.Await(t, s.box, "both stalls", func() bool { return s.box.Faulted() == 2 })
	require.Equal(t, notice.Sending, s.Get(beforeDot.ID).State, "the attempt is committed first")
	s.Stop()
	require.Equal(t, notice.Accepted, s.Get(afterDot.ID).State)
	require.Equal(t, notice.Pending, s.Get(beforeDot.ID).State)

	s.Start()
	s.Await(beforeDot.ID, notice.Accepted)
	s.requireMails(1, afterDot, beforeDot)
}
