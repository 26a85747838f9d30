package mail_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
)

func TestEncryptionAndSignIn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options         mailbox.Options
		remote, trusted bool
		password        string
		refusal         string
	}{
		"plain on loopback":              {},
		"AUTH LOGIN":                     {options: mailbox.Options{LoginOnly: true}},
		"a wrong password":               {password: "wrong", refusal: "our sign-in (535 5.7.8)"},
		"plain anywhere else":            {remote: true, refusal: "offers no STARTTLS"},
		"STARTTLS":                       {options: mailbox.Options{Security: mailbox.StartTLS}, remote: true, trusted: true},
		"STARTTLS with a stranger":       {options: mailbox.Options{Security: mailbox.StartTLS}, remote: true, refusal: "not trusted"},
		"STARTTLS with a local relay":    {options: mailbox.Options{Security: mailbox.StartTLS}},
		"smtps":                          {options: mailbox.Options{Security: mailbox.ImplicitTLS}, trusted: true},
		"smtps is verified even locally": {options: mailbox.Options{Security: mailbox.ImplicitTLS}, refusal: "not trusted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.options.User, c.options.Password = "shop@acme.example", "p@ss/w:rd#"
			box := mailtest.Start(t, c.options)
			client := newClient(t, strings.Replace(box.URL(), ":p%40ss", ":"+c.password+"p%40ss", 1), time.Minute)
			if c.remote {
				client.TreatAsRemote()
				// It counts any AUTH that the server hears.
				box.Inject(mailbox.Fault{At: mailbox.AtAuth})
			}
			if c.trusted {
				client.Trust(box.CertificatePEM())
			}
			_, err := send(t.Context(), client, shipped)
			if c.refusal == "" {
				require.NoError(t, err)
				require.Equal(t, c.options.Security != mailbox.Plain, box.Mails()[0].Encrypted)
				return
			}
			require.ErrorContains(t, err, c.refusal)
			require.Equal(t, gateway.Held, gateway.Classify(err).Class)
			require.Zero(t, box.Faulted(), "the password was given away")
			require.Empty(t, box.Mails())
		})
	}
}

func TestSMTPSOnAPlainPortNamesTheCause(t *testing.T) {
	t.Parallel()
	box := mailtest.Start(t, mailbox.Options{})
	_, err := newClient(t, "smtps://"+box.Addr().String(), time.Minute).Open(t.Context())
	require.ErrorContains(t, err, "does not speak TLS")
}

func TestOnlyThisMachineCountsAsLoopback(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]bool{
		"LocalHost": true, "127.0.0.2": true, "[::1]": true, "localhost.mail.example": false, "127.0.0.1.mail.example": false, "192.0.2.1": false,
	} {
		require.Equal(t, want, newClient(t, "smtp://"+host, time.Minute).OnLoopback(), host)
	}
}
