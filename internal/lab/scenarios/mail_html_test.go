package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

func TestAMailsHTMLIsKeptByAResendAndErasedWithIt(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	write("shipped.email.liquid", "Subject: Shipped\nDear {{ name }}")
	write("shipped.email.html.liquid", "<p>Dear {{ name }}</p>\n.\n")
	s := newMailShop(t, options{Env: env{"SENDONCE_TEMPLATES": folder, "SENDONCE_EMAIL_REPLY_TO": "help@shop.example"}})
	s.SetFile(fmt.Sprintf("routes: {main: {%s}}\nbrands: {acme: {routes: [main], email_reply_to: Café <care@acme.example>}}",
		s.FirstAccount().Twilio(simulator.Sender(2))))
	s.Start()

	branded, refused := emailOnly(0), emailOnly(1)
	for _, n := range []*notice.Notice{&branded, &refused} {
		n.Text, n.Template, n.Data = "", "shipped", `{"name": "Zoë <&>"}`
	}
	branded.Brand = "acme"
	s.box.Inject(mailbox.Fault{At: mailbox.AtDot, Address: refused.Email, Times: 1, Code: 552, Text: "5.2.2 Mailbox full"})
	s.Offer(branded, refused)
	requireMail := func(to, replyTo string) {
		got := mailtest.AwaitMail(t, s.box, to)
		require.Equal(t, []string{"Dear Zoë <&>", "<p>Dear Zoë &lt;&amp;&gt;</p>\n."}, []string{got.Body, got.HTML})
		addresses, err := got.Header.AddressList("Reply-To")
		require.NoError(t, err)
		require.Equal(t, replyTo, addresses[0].Name+addresses[0].Address)
	}
	requireMail(branded.Email, "Cafécare@acme.example")

	s.Await(refused.ID, notice.NotSent)
	write("shipped.email.html.liquid", "<p>Edited</p>")
	resend, _, err := s.Actions().Resend(t.Context(), ask(refused.ID), operator.Correction{})
	require.NoError(t, err)
	requireMail(refused.Email, "help@shop.example")
	s.Await(resend.ID, notice.Accepted)

	const stored = `SELECT count(*) FROM sendonce.notice n WHERE n::text LIKE '%<p>Dear%'`
	require.Equal(t, 3, s.Count(stored))
	_, err = customer.Of(s.Ledger).ForgetAddress(t.Context(), refused.Email, "operator")
	require.NoError(t, err)
	require.Equal(t, 1, s.Count(stored))
}

func TestMailKeepsWithinTheServersLimitOnConnections(t *testing.T) {
	s := newShop(t, options{})
	box := s.AddMailbox(mailbox.Options{MaxConnections: 2})
	box.Inject(mailbox.Fault{At: mailbox.AtDot, Stall: 100 * time.Millisecond})
	var notices []notice.Notice
	for n := range 30 {
		notices = append(notices, emailOnly(n))
	}
	s.Offer(notices...)
	s.Start()
	for _, n := range notices {
		for _, line := range s.Await(n.ID, notice.Accepted).History {
			require.NotContains(t, line.Note, "421")
		}
		require.Len(t, box.To(n.Email), 1)
	}
	require.Positive(t, box.Faulted()-len(notices), "the limit was never met")
	require.LessOrEqual(t, box.Faulted()-len(notices), 5, "it went on knocking")
}
