package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestAMailIsResolvedByItsIDWithNoGateway(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	mail := notice.Notice{ID: "mail", Email: "customer@example.com", Text: "Shipped."}
	dropped := mailbox.LoseReply(mail.Email)
	dropped.Drop, dropped.Times = true, 1
	box.Inject(dropped)
	shop.Offer(mail)
	shop.Await(mail.ID, notice.Unconfirmed)
	sh := databaseShell(t, shop.DatabaseURL)

	shown := sh.ok("show", mail.ID)
	require.Regexp(t, `(?s)never confirmed it.*Channel +email\nEmail +customer@example.com\nSubject +Shipped\.?\nText +Shipped.`, shown)
	require.NotRegexp(t, `erased|Price|Segments`, shown)
	sh.fails("resolve it first", "resend", mail.ID)
	sh.fails("could still show up in your provider's log", "resolve", mail.ID, "--absent")
	shop.Until("the settle time has passed", func() bool { return shop.Get(mail.ID).Entry.Settled() })
	sh = sh.setting("SENDONCE_SETTLE=" + shop.Options.Env["SENDONCE_SETTLE"])
	planned := decoded[plan](t, shellAt(t, shop).ok("resolve", "--absent", "--state", "unconfirmed", "--dry-run", "--json"))
	require.Equal(t, []int{0, 1}, []int{planned.Count, planned.Skipped})

	require.Contains(t, sh.ok("resolve", mail.ID, "--absent"), "not sent (absent)")
	sh.ok("resend", mail.ID)
	shop.Await("mail~2", notice.Accepted)
	require.Len(t, box.To(mail.Email), 1)
	require.Contains(t, sh.ok("show", mail.ID), "our mail server took it")

	sh.ok("forget", mail.Email)
	require.Regexp(t, `Email +\(erased\)`, sh.ok("show", "mail~2"))
	sh.fails("its address and text have been erased", "resend", "mail~2")
}

func TestShowAndResendSpeakOfAnOptOut(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	n := servicetest.Notice(1)
	shop.Offer(n)
	shop.Until("it is priced", func() bool { return shop.Get(n.ID).Price != "" && shop.Get(n.ID).State == notice.Delivered })
	shop.Reply(n.To, "\x1b[2Jwrong number")
	shop.Reply(n.To, "opt out")
	sh := databaseShell(t, shop.DatabaseURL)

	shown := sh.ok("show", n.ID)
	require.Regexp(t, `(?s)Channel +sms.*Opted out +of the brand default since \S+: the customer replied STOP.*Segments +1\nPrice +0\.00790* USD.*opt out.*\\x1b\[2Jwrong number`, shown)
	require.NotContains(t, shown, "\x1b")
	asJSON := decoded[explainedNotice](t, sh.ok("show", n.ID, "--json"))
	require.Len(t, asJSON.Replies, 2)
	require.EqualValues(t, "reply", asJSON.OptOut.Source)

	require.Contains(t, sh.ok("resend", n.ID, "--dry-run"), "1 of them will not go")
	require.Contains(t, sh.ok("resend", n.ID), "It will not go as a text, because the number is opted out.")
	shop.Await(n.ID+"~2", notice.NotSent)
	require.Len(t, shop.Sim.Texts(n.To), 1)
}

func TestResendNamesTheMailThatFollowedAText(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	n := servicetest.Notice(1)
	n.Email = "customer@example.com"
	sh := databaseShell(t, shop.DatabaseURL)
	sh.ok("optout", "add", n.To)
	shop.Offer(n)
	shop.Await(n.ID+"~2", notice.Accepted)

	require.Contains(t, sh.ok("resend", n.ID), "it was already followed by the email "+n.ID+"~2")
	require.Contains(t, sh.run("resend", n.ID, "--new-to", "+12025550191").stdout, "followed by the email "+n.ID+"~2; correct that notice instead")
	require.Len(t, box.To(n.Email), 1)
}
