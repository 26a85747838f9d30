package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ops/doctor"
)

func TestDoctorAndAuditTellAPurgedLogFromOneThatLagsOrIsAnotherAccounts(t *testing.T) {
	t.Parallel()
	onBothGateways(t, func(t *testing.T, env servicetest.Env) {
		shop := servicetest.Start(t, servicetest.Options{Env: env})
		notices := servicetest.Notices(0, 3)
		shop.Offer(notices...)
		for _, n := range notices {
			shop.AwaitSent(n.ID)
		}
		shop.Stop()
		age := func(by string) {
			shop.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '` + by + `', closed_at = now() - interval '` + by + `'`)
		}
		age("10 minutes")
		sh := shellAt(t, shop).setting("SENDONCE_SETTLE=30m")
		sh.diagnoses(verdicts{"lookups": doctor.OK})
		shop.Sim.SetListHidden(true)
		sh.diagnoses(verdicts{"lookups": doctor.Skipped})
		shop.Sim.SetListHidden(false)

		const otherSID, otherKey = "AC00000000000000000000000000000009", "bk_us1_another"
		other := servicetest.New(t, servicetest.Options{Simulator: simulator.Options{AccountSID: otherSID, BirdKey: otherKey}})
		sh.setting("TWILIO_BASE_URL="+other.SimURL, "TWILIO_ACCOUNT_SID="+otherSID, "BIRD_BASE_URL="+other.SimURL, "BIRD_API_KEY="+otherKey).
			diagnoses(verdicts{"credentials": doctor.OK, "lookups": doctor.Skipped})

		require.True(t, shop.Sim.Delete(shop.Get("shipped-0").MessageID))
		sh.diagnoses(verdicts{"lookups": doctor.Warn})
		sh.ok("audit", "--since", "1h", "--fix")

		shop.Sim.Purge(0)
		require.Regexp(t, `fail +lookups .*lost 3 of 3 messages.*at least 1h0m0s`, sh.run("doctor").stdout)
		sh.fails("has been purged", "audit", "--since", "1h", "--fix")

		// Deleting yesterday's messages does no harm, but a quiet shop's log cannot show that it waits so long.
		age("1 day")
		sh.diagnoses(verdicts{"lookups": doctor.Warn})
		sh.ok("audit", "--since", "1h", "--fix")
	})
}

func TestDoctorWarnsOfABirdKeyThatCannotNameItsWorkspace(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_GATEWAY": "bird"}})
	shellAt(t, shop).diagnoses(verdicts{"credentials": doctor.OK})
	shop.Sim.SetWorkspaceForbidden(true)
	shellAt(t, shop).diagnoses(verdicts{"credentials": doctor.Warn})
}
