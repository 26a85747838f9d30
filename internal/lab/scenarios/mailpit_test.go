package scenarios_test

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// mailpit is a mail server that shares no code with our client or our mailbox.
type mailpit struct {
	t    *testing.T
	smtp string
	api  http.Client
}

// startMailpit serves on loopback, and requires STARTTLS and a password.
func startMailpit(t *testing.T) *mailpit {
	program, err := exec.LookPath("mailpit")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("mailpit is not installed")
	}
	require.NoError(t, err, "CI must have Mailpit, which .ci/run installs")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())

	folder := t.TempDir()
	socket := filepath.Join(folder, "api")
	cmd := exec.Command(program, "--smtp", free.Addr().String(), "--listen", "unix:"+socket+":600", "--disable-version-check", "--smtp-disable-rdns",
		"--smtp-tls-cert", "sans:localhost", "--smtp-tls-key", "sans:localhost", "--smtp-require-starttls")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"MP_SMTP_AUTH=shop:mail-password", "TMPDIR=" + folder}, t.Output(), t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		require.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait() // It reports the kill.
	})

	m := &mailpit{t: t, smtp: free.Addr().String()}
	m.api.Transport = &http.Transport{Dial: func(string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
	// Another program sends no event to wait on. If its SMTP port opens later, the mail is held until then.
	require.Eventually(t, func() bool {
		_, err := os.Stat(socket)
		return err == nil
	}, servicetest.Patience, 20*time.Millisecond)
	return m
}

type mailpitAddress struct{ Name, Address string }

type mailpitMail struct {
	ID, MessageID, Subject, Text string
	From                         mailpitAddress
	To, Cc, Bcc                  []mailpitAddress
}

func fromMailpit[Answer any](m *mailpit, path string) (answer Answer) {
	response, err := m.api.Get("http://localhost/api/v1/" + path)
	require.NoError(m.t, err)
	defer response.Body.Close()
	require.Equal(m.t, http.StatusOK, response.StatusCode)
	require.NoError(m.t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

func TestMailpitReadsOurMail(t *testing.T) {
	s := newShop(t, options{})
	server := startMailpit(t)
	s.Options.Env["SENDONCE_SMTP_URL"] = "smtp://shop:mail-password@" + server.smtp
	s.Options.Env["SENDONCE_EMAIL_FROM"] = "Café Acme <orders@acme.example>"
	s.Start()
	landline := withEmail(0)
	landline.Text = "Votre commande nº 1042 est partie, et arrivera très bientôt 📦\n.\nBcc: eve@other.example"
	s.Sim.Script(landline.To, simulator.Undelivered(30006).And(simulator.RepeatCallbacks()))
	s.Offer(landline)

	sent := s.Await(landline.ID+"~2", notice.Accepted)
	s.AwaitPasses(2)
	listed := fromMailpit[struct{ Messages []mailpitMail }](server, "messages").Messages
	require.Len(t, listed, 1)
	require.Equal(t, mailpitMail{
		ID: listed[0].ID, MessageID: sent.MessageID,
		Subject: "Votre commande nº 1042 est partie, et arrivera très bientôt 📦",
		Text:    "Votre commande nº 1042 est partie, et arrivera très bientôt 📦\r\n.\r\nBcc: eve@other.example\r\n",
		From:    mailpitAddress{"Café Acme", "orders@acme.example"},
		To:      []mailpitAddress{{Address: landline.Email}}, Cc: []mailpitAddress{}, Bcc: []mailpitAddress{},
	}, fromMailpit[mailpitMail](server, "message/"+listed[0].ID))
	require.Contains(t, sent.History[len(sent.History)-1].Note, listed[0].ID, "the history names the mail as the server does")
}
