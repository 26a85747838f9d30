package scenarios_test

import (
	"github.com/stretchr/testify/require"
)

// startWithPassesByHand starts the service and lets its first reconciler pass end. Only passUntil makes more.
// A test that counts reads needs this: on a busy machine timed passes overlap, and repeat a read whose claim has lapsed.
func (s *shop) startWithPassesByHand() {
	s.t.Helper()
	s.Options.Env["SENDONCE_RECONCILE_EVERY"] = "5m"
	s.Exec(`DELETE FROM sendonce.river_job WHERE kind = 'reconcile'`)
	s.Start()
	s.awaitPassesEnded()
}

// passUntil makes one pass after another until done holds.
func (s *shop) passUntil(done func() bool) {
	s.t.Helper()
	for passes := 0; !done(); passes++ {
		require.Less(s.t, passes, 20, "further passes change nothing")
		s.Exec(`INSERT INTO sendonce.river_job (kind, queue, args, max_attempts) VALUES ('reconcile', 'reconcile', '{}', 1)`)
		s.awaitPassesEnded()
	}
}

func (s *shop) awaitPassesEnded() {
	s.t.Helper()
	s.Until("every pass has ended", func() bool {
		return s.Count(`SELECT (count(*) > 0 AND count(*) = count(finalized_at))::int FROM sendonce.river_job WHERE kind = 'reconcile'`) == 1
	})
}
