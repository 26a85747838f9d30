package compat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// brandsBeside runs the released serve beside this one, on the very account that a brand uses with another sender.
// The release must post nothing of that brand, and starve none of it.
func brandsBeside(t *testing.T, released, present, gateway string) {
	const sender, customers = "+12025550191", 60
	u, database := newUpgrade(t)
	account := servicetest.Account{URL: u.simURL}
	route := map[string]string{"twilio": account.Twilio(sender), "bird": account.Bird(sender)}[gateway]
	file := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "routes:\n  main: {%s}\nbrands:\n  acme: {routes: [main]}\n", route), 0o600))
	u.environ = append(u.environ, "SENDONCE_GATEWAY="+gateway, "SENDONCE_OUTBOX_URL=", "SENDONCE_SETTLE=4s")
	u.run(present, "migrate")

	notices := servicetest.Notices(0, customers)
	for i := range notices {
		notices[i].Brand = "acme"
		// Bird's notices are posted again with their key, and Twilio's are looked up or resent.
		if i%3 == 0 {
			u.sim.Script(notices[i].To, simulator.Reset(i%2 == 0))
		}
	}
	_, err := enqueue.ManyTx(t.Context(), u.pool, notices)
	require.NoError(t, err)

	// Its reconciler gives a notice with no job a new one, on the queue that it works itself.
	pgtest.Exec(t, database, `DELETE FROM sendonce.river_job WHERE id % 2 = 0`)
	old := u.serve(released)
	u.eventually("the release has met the notices and let them go", func() bool {
		return u.count(`SELECT count(*) FROM sendonce.river_job WHERE queue = 'send_acme' AND state <> 'running'`) == customers
	})
	require.Zero(t, u.sim.PostCount())

	u.run(released, "cancel", "shipped-1")
	output, err := u.command(released, "resend", "shipped-1").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "has a brand")
	u.run(present, "resend", "shipped-1")

	u.environ = append(u.environ, "SENDONCE_CONFIG="+file, "SENDONCE_AUTO_RESENDS=1", "SENDONCE_CANARY_TO=+18005550199")
	replacement := u.serve(present)
	u.eventually("every customer has a text", func() bool { return u.count(`SELECT count(message_id) FROM sendonce.notice`) == customers })
	for _, n := range notices {
		texts := u.sim.Texts(n.To)
		require.Len(t, texts, 1, n.ID)
		require.Equal(t, sender, texts[0].From, n.ID)
	}
	old.stop()
	replacement.stop()
}
