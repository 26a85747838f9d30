package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestWhatTheMailServerSaysDecidesTheMail(t *testing.T) {
	s := startMail(t, options{Env: env{"SENDONCE_AUTO_RESENDS": "3"}})
	plain, slow, putOff, refused, lost, vanished := emailOnly(0), emailOnly(1), emailOnly(2), emailOnly(3), emailOnly(4), emailOnly(5)
	s.box.Inject(
		// Longer than a text's attempt, and than a mail's would be without renewal.
		mailbox.Fault{At: mailbox.AtDot, Address: slow.Email, Stall: 13 * time.Second},
		mailbox.Fault{At: mailbox.AtRecipient, Address: putOff.Email, Times: 2, Code: 450, Text: "4.2.0 <" + putOff.Email + ">: greylisted"},
		mailbox.Fault{At: mailbox.AtDot, Address: putOff.Email, Times: 1, Code: 451},
		mailbox.Fault{At: mailbox.AtRecipient, Address: refused.Email, Code: 550, Text: "5.1.1 <" + refused.Email + ">: no such user"},
		mailbox.LoseReply(lost.Email),
		mailbox.Fault{At: mailbox.AtDot, Address: vanished.Email, HangUp: true, Drop: true},
	)
	s.Offer(plain, slow, putOff, refused, lost, vanished)

	sent, got := s.Await(plain.ID, notice.Accepted), s.box.To(plain.Email)[0]
	require.Equal(t, []string{got.MessageID, "email", "email"}, []string{sent.MessageID, string(sent.Channel), sent.Route})
	require.Equal(t, []string{mailbox.From, plain.Text, plain.Text}, []string{got.From, got.Subject, got.Body})
	require.Contains(t, sent.History[len(sent.History)-1].Note, "OK: queued")

	closed := s.Await(refused.ID, notice.NotSent)
	require.Equal(t, []string{"rejected", "smtp:550"}, []string{string(closed.Reason), closed.Code})

	// Nothing that River or an operator repeats sends a mail in doubt again.
	for _, id := range []string{lost.ID, vanished.ID} {
		s.Await(id, notice.Unconfirmed)
		_, err := s.riverUI().JobRetry(t.Context(), s.awaitJob(id, rivertype.JobStateCancelled).ID)
		require.NoError(t, err)
	}
	mailtest.AwaitMail(t, s.box, slow.Email)
	for _, id := range []string{plain.ID, slow.ID, lost.ID, vanished.ID} {
		s.addJobs(id, 2)
	}
	text := servicetest.Notice(6)
	s.Offer(text)
	s.AwaitSent(text.ID)

	require.NotContains(t, states(s.Await(slow.ID, notice.Accepted)), notice.Unconfirmed)
	require.NotContains(t, states(s.Await(putOff.ID, notice.Accepted)), notice.Unconfirmed)
	s.awaitJobsEnded()
	s.requireMails(1, plain, slow, putOff, lost)
	s.requireMails(0, refused, vanished)
	for _, id := range []string{lost.ID, vanished.ID} {
		left := s.Get(id)
		require.Equal(t, notice.Unconfirmed, left.State)
		require.Equal(t, lifecycle.AwaitMail, left.Entry.Awaiting)
		require.Len(t, left.Entry.Doubts, 1)
		require.Empty(t, left.ResentAs)
	}
	require.Equal(t, 1, s.Sim.MessageCount())
}

func TestAMailFollowsATextThatCannotArrive(t *testing.T) {
	s := startMail(t, options{})
	arrives, undelivered, rejected, stopped, absent := withEmail(0), withEmail(1), withEmail(2), withEmail(3), withEmail(4)
	s.Sim.Script(undelivered.To, simulator.Undelivered(30006).And(simulator.Fault{RepeatCallbacks: 3, CallbacksAtOnce: true}))
	s.Sim.Script(rejected.To, simulator.Refuse(21211))
	s.Sim.Script(stopped.To, simulator.Refuse(simulator.CodeOptedOut))
	s.Sim.Script(absent.To, simulator.Vanish())
	s.Offer(arrives, undelivered, rejected, stopped, absent)

	s.Await(absent.ID, notice.Unconfirmed)
	require.Empty(t, s.Get(absent.ID).ResentAs, "it is still in doubt")
	s.sendControl(absent.ID)
	for _, n := range []notice.Notice{undelivered, rejected, stopped, absent} {
		// The commit that closes the text makes the mail.
		text := s.Await(n.ID, notice.Undelivered, notice.NotSent)
		require.Equal(t, n.ID+"~2", text.ResentAs)
		mail := s.Await(text.ResentAs, notice.Accepted)
		require.Equal(t, notice.Email, mail.Channel)
		require.Equal(t, text.Entry.Expiry(), mail.Entry.Expiry())
		require.Equal(t, n.Text, s.box.To(n.Email)[0].Body)
	}
	s.callBack(s.Get(undelivered.ID).MessageID, "failed", 30006)
	s.requireMails(1, undelivered, rejected, stopped, absent)
	s.requireMails(0, arrives)
	require.Len(t, s.Sim.Texts(arrives.To), 1)
}

func TestALateReceiptCancelsAMailThatHasNotGone(t *testing.T) {
	s := startMail(t, options{})
	s.box.SetDown(true)
	n := withEmail(0)
	s.Sim.Script(n.To, simulator.Undelivered(30003))
	s.Offer(n)
	s.awaitReason(n.ID+"~2", notice.WaitHeld)

	s.callBack(s.Get(n.ID).MessageID, "delivered", 0)
	require.Equal(t, notice.Canceled, s.Get(n.ID+"~2").Reason)
	s.box.SetDown(false)
	s.awaitJobsEnded()
	s.requireMails(0, n)
}

func TestMailWaitsUntilItIsSetUp(t *testing.T) {
	s := newMailShop(t, options{})
	s.Options.Env["SENDONCE_SMTP_URL"] = ""
	s.Start()
	only, rejected := emailOnly(0), withEmail(1)
	s.Sim.Script(rejected.To, simulator.Refuse(21211))
	s.Offer(only, rejected)
	for _, id := range []string{only.ID, rejected.ID + "~2"} {
		require.Contains(t, s.awaitReason(id, notice.WaitUnconfigured).Detail, "SENDONCE_SMTP_URL")
	}

	s.Stop()
	s.Options.Env["SENDONCE_SMTP_URL"] = s.box.URL()
	s.Start()
	s.awaitAllSent(2)
	s.requireMails(1, only, rejected)
}

func TestEachBrandMailsInItsOwnNameAndWords(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	write("shipped.liquid", "Order {{ order }} is on its way.\n")
	write("acme/shipped.email.liquid", "Subject: Acme order {{ order }}\n\nDear {{ name }},\nit is on its way.\n")
	s := newMailShop(t, options{Env: env{"SENDONCE_TEMPLATES": folder}})
	s.SetFile(fmt.Sprintf(`
routes: {main: {%s}}
brands:
  acme:    {routes: [main], email_from: "Acme <orders@acme.example>"}
  refused: {routes: [main], email_from: orders@refused.example}
  paused:  {routes: [main]}`, s.FirstAccount().Twilio(simulator.Sender(2))))
	s.box.Inject(mailbox.Fault{At: mailbox.AtSender, Address: "orders@refused.example", Code: 550})
	s.Start()
	s.SetPause(installation.PauseBrand, "paused", true)

	templated := func(n notice.Notice, brand, data string) notice.Notice {
		n.Text, n.Brand, n.Template, n.Data = "", brand, "shipped", notice.Data(data)
		return n
	}
	const hostile = `{"order": "7\r\nBcc: eve@other.example", "name": "Zoë"}`
	acme, plain, lacking := templated(withEmail(0), "acme", `{"order": "1042", "name": "Zoë"}`), templated(emailOnly(1), "", `{"order": 7}`), templated(emailOnly(2), "acme", `{"order": 7}`)
	injected, refused := templated(emailOnly(3), "acme", hostile), templated(emailOnly(4), "refused", `{"order": 7}`)
	var paused []notice.Notice
	for n := range 6 {
		paused = append(paused, templated(emailOnly(10+n), "paused", `{"order": 7}`))
	}
	s.Sim.Script(acme.To, simulator.Refuse(21211))
	s.Offer(append(paused, refused, acme, plain, lacking, injected)...)

	got := mailtest.AwaitMail(t, s.box, acme.Email)
	require.Equal(t, []string{`"Acme" <orders@acme.example>`, "Acme order 1042", "Dear Zoë,\nit is on its way."}, []string{got.Header.Get("From"), got.Subject, got.Body})
	require.Equal(t, got.Body, s.Await(acme.ID+"~2", notice.Accepted).Text)
	got = mailtest.AwaitMail(t, s.box, plain.Email)
	require.Equal(t, []string{mailbox.From, "Order 7 is on its way."}, []string{got.From, got.Body})
	got = mailtest.AwaitMail(t, s.box, injected.Email)
	require.Equal(t, []string{injected.Email}, got.To)
	require.Empty(t, got.Header.Get("Bcc"))

	require.Contains(t, s.awaitReason(lacking.ID, notice.WaitUnconfigured).Detail, "name")
	s.Until("the refused sender's mail is held", func() bool {
		held := s.Get(refused.ID)
		return held.Reason == notice.WaitHeld && held.Entry.Fault == gateway.FaultSender
	})
	require.Equal(t, notice.WaitPaused, s.Get(paused[0].ID).Reason)
	s.requireMails(0, append(paused, lacking, refused)...)

	s.box.Heal()
	write("acme/shipped.email.liquid", "Subject: Acme order {{ order }}\n\nIt is on its way.\n")
	s.SetPause(installation.PauseBrand, "paused", false)
	s.awaitAllSent(len(paused) + 5)
	s.requireMails(1, append(paused, refused, acme, plain, lacking, injected)...)
}

func TestTheShopsRulesApplyToMail(t *testing.T) {
	listed, unlisted, besideListed, later, expired, canceled := emailOnly(0), emailOnly(1), withEmail(2), emailOnly(3), emailOnly(4), emailOnly(5)
	s := startMail(t, options{Env: env{
		"SENDONCE_ONLY_TO": strings.Join([]string{listed.Email, besideListed.To, later.Email, expired.Email, canceled.Email}, ","),
	}})
	s.SetPaused(true)
	listed.Email = strings.ToUpper(listed.Email)
	later.SendAfter, expired.ExpiresAt = notice.At(time.Now().Add(6*time.Second)), notice.At(time.Now().Add(2*time.Second))
	s.Sim.Script(besideListed.To, simulator.Refuse(21211))
	s.Offer(listed, unlisted, besideListed, later, expired, canceled)
	_, err := s.Ledger.Cancel(t.Context(), canceled.ID, "operator")
	require.NoError(t, err)
	s.awaitReason(expired.ID, notice.Expired)
	require.Zero(t, s.box.Connections(), "sending is paused")

	s.SetPaused(false)
	s.Await(listed.ID, notice.Accepted)
	s.awaitReason(unlisted.ID, notice.Blocked)
	s.awaitReason(besideListed.ID+"~2", notice.Blocked)
	sendAfter := s.Await(later.ID, notice.Accepted).SendAfter
	require.False(t, s.box.To(later.Email)[0].ReceivedAt.Before(*sendAfter))
	s.requireMails(1, listed, later)
	s.requireMails(0, unlisted, besideListed, expired, canceled)
}
