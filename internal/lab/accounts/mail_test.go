//go:build integration

package accounts

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/mail"
)

// mailServer is a mail server, and addresses to try on it. The bad ones may be empty.
type mailServer struct {
	url, from, to, badFrom, badTo string
	// box is nil on a live server.
	box *mailbox.Mailbox
}

func mailAccount(t *testing.T) mailServer {
	if live(t, "SMTP_URL", "EMAIL_FROM", "EMAIL_TO") {
		return mailServer{variable("SMTP_URL"), variable("EMAIL_FROM"), variable("EMAIL_TO"), variable("EMAIL_BAD_FROM"), variable("EMAIL_BAD_TO"), nil}
	}
	box := mailtest.Start(t, mailbox.Options{User: "shop", Password: "secret", Security: mailbox.StartTLS})
	s := mailServer{box.URL(), mailbox.From, "sam@mailbox.example", "orders@unverified.example", "nobody@mailbox.example", box}
	box.Inject(
		mailbox.Fault{At: mailbox.AtSender, Address: s.badFrom, Code: 550, Text: "The from address does not match a verified Sender Identity."},
		mailbox.Fault{At: mailbox.AtRecipient, Address: s.badTo, Code: 550, Text: "5.1.1 No such user"},
	)
	return s
}

// send returns how the server refused the mail, or nil if it took it.
func (s mailServer) send(t *testing.T, from, to string) *gateway.Error {
	client, err := mail.New(mail.Config{URL: s.url, Timeout: 2 * time.Minute, From: map[string]string{"test": from}})
	require.NoError(t, err)
	session, err := client.Open(t.Context())
	require.NoError(t, err)
	defer session.Close()
	require.Equal(t, client.HasCredentials(), session.SignedIn, "the server offers no sign-in")

	word, started := rand.Text()[:8], time.Now()
	receipt, err := session.Send(t.Context(), mail.Message{NoticeID: "account-test-" + word, Brand: "test", To: to, Subject: "sendonce test " + word, Body: "It’s “fine”.\n.\nThis is the last line."})
	if err == nil {
		t.Logf("the server took %s in %s, and said %q; encrypted: %t", word, time.Since(started).Round(time.Millisecond), receipt.Detail, session.Encrypted)
	}
	return gateway.Classify(err)
}

func TestAccountOnTheMailServerTakesAMail(t *testing.T) {
	s := mailAccount(t)
	require.Nil(t, s.send(t, s.from, s.to))
	if s.box != nil {
		require.Contains(t, mailtest.AwaitMail(t, s.box, s.to).Body, "This is the last line.")
	}
}

func TestAccountOnTheMailServerBlamesTheRightParty(t *testing.T) {
	s := mailAccount(t)
	for _, c := range []struct {
		variable, from, to string
		class              gateway.Class
	}{
		{"EMAIL_BAD_FROM", s.badFrom, s.to, gateway.Held},
		{"EMAIL_BAD_TO", s.from, s.badTo, gateway.Rejected},
	} {
		t.Run(c.variable, func(t *testing.T) {
			if c.from == "" || c.to == "" {
				t.Skipf("set %s%s", prefix, c.variable)
			}
			failure := s.send(t, c.from, c.to)
			if failure == nil && s.box == nil {
				t.Skip("the server took the mail, so only a bounce can tell of this fault, and sendonce reads none")
			}
			require.NotNil(t, failure)
			require.Equal(t, c.class, failure.Class, failure.Detail)
		})
	}
}
