package scenarios_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func manyMails(firstNumber, count int) (mails []notice.Notice) {
	for n := range count {
		mails = append(mails, emailOnly(firstNumber+n))
	}
	return mails
}

func (s mailShop) awaitAllHeld(mails []notice.Notice) {
	s.t.Helper()
	for _, n := range mails {
		s.Until(n.ID+" is held or closed", func() bool { r := s.Get(n.ID); return r.Reason == notice.WaitHeld || r.State.Closed() })
		require.False(s.t, s.Get(n.ID).State.Closed(), n.ID)
	}
}

func TestADailyCapHoldsMailAndIsNotAskedByEachOne(t *testing.T) {
	s := startMail(t, options{})
	s.box.Inject(mailbox.Fault{At: mailbox.AtDot, Code: 550, Text: "5.4.5 Daily user sending limit exceeded."})
	mails := manyMails(0, 60)
	s.Offer(mails...)

	s.awaitAllHeld(mails)
	require.Positive(t, s.Count(`SELECT count(*) FROM sendonce.entry WHERE attempts = 0`), "each mail asked the server by itself")
	require.Contains(t, s.Status().Mail.Refused.Cause, "550 5.4.5")

	s.box.Heal()
	s.awaitAllSent(len(mails))
	s.requireMails(1, mails...)
}

func TestRefusalsOfSomeMailsDoNotKeepOthersBack(t *testing.T) {
	s := newMailShop(t, options{})
	s.SetFile(fmt.Sprintf("routes: {main: {%s}}\nbrands: {barred: {routes: [main], email_from: orders@barred.example}}",
		s.FirstAccount().Twilio(simulator.Sender(2))))
	s.box.Inject(mailbox.Fault{At: mailbox.AtSender, Address: "orders@barred.example", Code: 550, Text: "5.7.60 Not allowed to send as this sender"})
	filtered, barred, welcome := manyMails(0, 3), manyMails(10, 20), manyMails(100, 10)
	for _, n := range filtered {
		s.box.Inject(mailbox.Fault{At: mailbox.AtDot, Address: n.Email, Code: 554, Text: "5.7.1 Refused by policy"})
	}
	for i := range barred {
		barred[i].Brand = "barred"
	}
	s.Start()
	s.Offer(append(barred, filtered...)...)
	s.awaitAllHeld(append(barred, filtered...))

	s.Offer(welcome...)
	for _, n := range welcome {
		mailtest.AwaitMail(t, s.box, n.Email)
	}
	s.requireMails(0, append(barred, filtered...)...)
}
