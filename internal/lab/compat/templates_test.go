package compat_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const perDoor = 12

// templatesBeside gives the released serve notices that it cannot word or cannot mail, first alone and then beside this one.
// It must post and resend none of them, and each customer must still be told once.
func templatesBeside(t *testing.T, released, present string) {
	u, database := newUpgrade(t)
	box, folder := mailtest.Start(t, mailbox.Options{}), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "shipped.liquid"), []byte("Order {{ order }} has shipped."), 0o600))
	// To the release, a notice with no number is in no country on the list.
	u.environ = append(u.environ, "SENDONCE_COUNTRIES=US",
		"SENDONCE_TEMPLATES="+folder, "SENDONCE_SMTP_URL="+box.URL(), "SENDONCE_EMAIL_FROM="+mailbox.From)
	u.run(present, "migrate")
	pgtest.Exec(t, database, u.run(present, "outbox", "schema"))

	// The HTTP door stores a notice with its text, and the others without.
	door := u.serve(present, "--no-work")
	u.api.Store(&door.url)
	notices := u.offerContent(0, u.offerOverHTTP)
	door.stop()
	notices = append(notices, u.offerContent(perDoor, u.offerInSQL)...)
	stored := int64(len(notices))
	notices = append(notices, u.offerContent(2*perDoor, u.offerInOutbox)...)

	// The release's reconciler gives a notice with no job a new one, on the queue that it works itself.
	pgtest.Exec(t, database, `DELETE FROM sendonce.river_job`)
	old := u.serve(released)
	u.eventually("the release has met the notices and let them go", func() bool {
		return u.count(`SELECT count(*) FROM sendonce.river_job WHERE queue IN ('send_default', 'mail') AND state <> 'running'`) == stored &&
			u.count(`SELECT count(problem) FROM sendonce_outbox`) == perDoor
	})
	require.Equal(t, stored, u.count(`SELECT count(*) FROM sendonce.notice WHERE state = 'pending' AND attempts = 0`))
	// It sends only if none of them keeps a worker busy.
	plain := servicetest.Notice(99)
	u.run(released, "send", "--id", plain.ID, "--to", plain.To, "--text", plain.Text)
	u.eventually("the release sends a plain text", func() bool { return len(u.sim.Texts(plain.To)) == 1 })
	u.run(released, "status")
	u.run(released, "list")

	// These are the first of each kind at the HTTP door and at the SQL function.
	for _, i := range []int{0, 1, 2, perDoor, perDoor + 1, perDoor + 2} {
		u.run(released, "cancel", notices[i].ID)
		output, err := u.command(released, "resend", notices[i].ID).CombinedOutput()
		require.Error(t, err, "%s", output)
		require.Zero(t, u.count(`SELECT count(*) FROM sendonce.notice WHERE resend_of = '`+notices[i].ID+`'`))
		u.run(present, "resend", notices[i].ID)
	}
	require.Equal(t, 1, u.sim.PostCount())

	replacement := u.serve(present)
	// Both relays read the outbox now, and a row that the release refuses must not wait for another start.
	notices = append(notices, u.offerContent(3*perDoor, u.offerInOutbox)...)
	u.eventually("every customer is told", func() bool {
		return u.count(`SELECT count(*) FROM sendonce.notice WHERE state IN ('accepted', 'delivered')`) == int64(len(notices))+1
	})
	old.stop()
	replacement.stop()
	for i, n := range notices {
		want := fmt.Sprintf("Order %d has shipped.", i)
		if n.To == "" {
			require.Len(t, box.To(n.Email), 1, n.ID)
			require.Equal(t, want, box.To(n.Email)[0].Body)
		} else {
			require.Len(t, u.sim.Posts(n.To), 1, n.ID)
			require.Equal(t, want, u.sim.Texts(n.To)[0].Body)
		}
	}

	u.run(released, "forget", notices[3].To)
	require.Zero(t, u.count(`SELECT num_nonnulls(body, data) FROM sendonce.notice WHERE id = '`+notices[3].ID+`'`))
}

// offerContent offers, in turn, a text from a template, a mail from a template and a mail with its own text.
func (u *upgrade) offerContent(first int, door func(payload string) error) []notice.Notice {
	notices := servicetest.Notices(first, perDoor)
	for i := range notices {
		n, number := &notices[i], first+i
		n.Text, n.Template, n.Data = "", "shipped", notice.Data(fmt.Sprintf(`{"order": %d}`, number))
		if number%3 > 0 {
			n.To, n.Email = "", fmt.Sprintf("customer-%d@mailbox.example", number)
		} else if number%2 == 0 {
			// The reply is lost, so that the release meets the notice in doubt too.
			u.sim.Script(n.To, simulator.Reset(true))
		}
		if number%3 == 2 {
			n.Text, n.Template, n.Data = fmt.Sprintf("Order %d has shipped.", number), "", ""
		}
		payload, err := json.Marshal(n)
		require.NoError(u.t, err)
		require.NoError(u.t, door(string(payload)))
	}
	return notices
}
