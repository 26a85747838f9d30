package compat_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// optOutsBeside leaves the released serve alone with a number that has opted out. It must not post to it, and must go on with the rest.
func optOutsBeside(t *testing.T, released, present string) {
	u, database := newUpgrade(t)
	u.environ = append(u.environ, "SENDONCE_OUTBOX_URL=")
	u.run(present, "migrate")
	notices := servicetest.Notices(0, 3)
	unwilling, refused, willing := notices[0].To, notices[1].To, notices[2].To
	u.run(present, "optout", "add", unwilling)
	u.sim.Script(refused, simulator.Refuse(21610))
	_, err := enqueue.ManyTx(t.Context(), u.pool, notices)
	require.NoError(t, err)

	old := u.serve(released)
	u.eventually("the release has let one go, and closed the others", func() bool {
		return u.count(`SELECT count(*) FROM sendonce.river_job WHERE queue = 'send_default' AND state <> 'running'`) == 1 &&
			u.count(`SELECT count(closed_at) FROM sendonce.notice`) == 2
	})
	require.Contains(t, u.run(present, "optout", "check", refused), "refused a text")

	replacement := u.serve(present)
	u.eventually("this build closes it", func() bool { return u.count(`SELECT count(*) FROM sendonce.notice WHERE reason = 'opted_out'`) == 2 })
	require.Empty(t, u.sim.Posts(unwilling))
	require.Len(t, u.sim.Texts(willing), 1)
	replacement.stop()

	// A STOP that came while the key was lost holds the release back until this build has applied it.
	late := servicetest.Notice(3)
	pgtest.Exec(t, database, `INSERT INTO sendonce.reply (id, number, body, keyword, brand, brands, received_at, pushed, unapplied)
		VALUES ('SM0', '`+late.To+`', 'STOP', 'stop', 'default', '{default}', now(), true, true)`)
	_, err = enqueue.Tx(t.Context(), u.pool, late)
	require.NoError(t, err)
	u.eventually("the release has let it go", func() bool {
		return u.count(`SELECT count(*) FROM sendonce.river_job WHERE queue = 'send_default' AND state <> 'running' AND args->>'notice_id' = '`+late.ID+`'`) == 1
	})
	require.Empty(t, u.sim.Posts(late.To))
	old.stop()

	// The release knows no replies, and its forget must still erase them.
	pgtest.Exec(t, database, `INSERT INTO sendonce.reply (id, number, body, keyword, brand, brands, received_at, pushed, unapplied)
		VALUES ('SM1', '`+willing+`', 'Thanks', '', 'default', '{default}', now(), true, false)`)
	u.run(released, "forget", willing)
	require.Zero(t, u.count(`SELECT num_nonnulls(number, body) FROM sendonce.reply WHERE id = 'SM1'`))
}
