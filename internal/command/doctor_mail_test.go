package command

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
)

func TestDoctorSignsInToTheMailServerAndSendsNothing(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	box := shop.AddMailbox(mailbox.Options{User: "shop", Password: "mail-password", Security: mailbox.StartTLS})
	// This fires if doctor so much as names a sender.
	box.Inject(mailbox.Fault{At: mailbox.AtSender, Code: 550})
	// No service runs, so each check of its public URL would wait out its time.
	sh := shellAt(t, shop).setting("SENDONCE_PUBLIC_URL=")

	require.Regexp(t, `ok +email +signed in to \S+ over TLS, and sent nothing`, sh.run("doctor").stdout)
	require.Zero(t, box.Faulted())
	require.Empty(t, box.Mails())

	refused := sh.setting("SENDONCE_SMTP_URL=" + strings.Replace(box.URL(), "mail-password", "old-password", 1)).run("doctor").stdout
	require.Regexp(t, `(?s)fail +email .*refused our sign-in \(535.*check the user and password`, refused)
	require.NotContains(t, refused, "old-password")

	sh.setting("SENDONCE_SMTP_URL=").diagnoses(verdicts{"email": doctor.Skipped})
	box.SetDown(true)
	sh.diagnoses(verdicts{"email": doctor.Fail, "credentials": doctor.OK})
}
