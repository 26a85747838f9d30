package scenarios_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/notice"
)

func TestAMailServerThatLosesEveryMailIsNotGivenTheBacklog(t *testing.T) {
	s := startMail(t, options{})
	s.box.Inject(mailbox.Fault{At: mailbox.AtDot, HangUp: true, Drop: true})
	mails := manyMails(0, 40)
	s.Offer(mails...)
	s.Until("mail is held", func() bool { return s.Status().Mail.Hold != nil })

	s.box.Heal()
	s.Until("no mail waits", func() bool {
		return s.Count(`SELECT count(*) FROM sendonce.entry WHERE state IN ('pending', 'sending')`) == 0
	})
	lost := 0
	for _, n := range mails {
		if s.Get(n.ID).State == notice.Unconfirmed {
			lost++
			s.requireMails(0, n)
		} else {
			s.requireMails(1, n)
		}
	}
	require.Less(t, lost, len(mails)/4)
}

func TestOneMailIsEnoughToShowThatTheServerIsDown(t *testing.T) {
	s := startMail(t, options{})
	s.box.SetDown(true)
	only := emailOnly(0)
	s.Offer(only)
	s.Until("mail is held", func() bool { return s.Status().Mail.Hold != nil })

	s.box.SetDown(false)
	require.Equal(t, 1, s.Await(only.ID, notice.Accepted).Attempts)
	s.requireMails(1, only)
	s.Until("the hold is gone", func() bool { return s.Status().Mail.Hold == nil })
}
