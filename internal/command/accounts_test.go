package command

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ops/audit"
	"github.com/sendonce/sendonce/notice"
)

// brokenRouteShop has acme and bolt on the environment's account, a spare for acme, and a route whose token is wrong.
func brokenRouteShop(t *testing.T, env servicetest.Env) (shop *servicetest.Shop, spare servicetest.Account) {
	t.Parallel()
	shop = servicetest.New(t, servicetest.Options{Env: env, Unverified: true})
	spare = shop.AddAccount()
	broken := strings.Replace(shop.AddAccount().Twilio(simulator.Sender(5)), `auth_token: "0`, `auth_token: "9`, 1)
	shop.SetFile(fmt.Sprintf(`routes:
  broken: {%s}
  main: {%s}
  spare: {%s, countries: [US]}
  bolt-main: {%s}
brands:
  acme: {routes: [main, spare, broken]}
  bolt: {routes: [bolt-main]}
`, broken, shop.FirstAccount().Twilio(simulator.Sender(2)), spare.Twilio(simulator.Sender(3)), shop.FirstAccount().Twilio(simulator.Sender(4))))
	return shop, spare
}

func TestAuditReadsEachAccountAndKeepsBrandsApart(t *testing.T) {
	shop, spare := brokenRouteShop(t, nil)
	bySpare, ofAcme := servicetest.Notice(1), servicetest.Notice(2)
	bySpare.Brand, ofAcme.Brand = "acme", "acme"
	ofBolt := ofAcme
	ofBolt.ID, ofBolt.Brand = "the-same-words", "bolt"
	shop.Offer(bySpare, ofAcme, ofBolt)
	spare.Inject(simulator.Message{To: bySpare.To, Body: bySpare.Text, From: simulator.Sender(3)})
	shop.Sim.Inject(simulator.Message{To: ofBolt.To, Body: ofBolt.Text, From: simulator.Sender(4)})

	found := decoded[audit.Report](t, shellAt(t, shop).fails("the account of broken was not audited", "audit", "--since", "1h", "--fix", "--json").stdout)
	require.Len(t, found.Accounts, 3)
	require.Equal(t, 2, found.Messages, "a shared log is read once")
	require.Equal(t, 2, found.Fixed)
	require.Equal(t, notice.Pending, shop.Get(ofAcme.ID).State)
	for id, route := range map[string]string{bySpare.ID: "spare", ofBolt.ID: "bolt-main"} {
		entry, err := shop.Ledger.Load(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, notice.Delivered, entry.State)
		require.Equal(t, route, shop.Actions().Routes.Poster(entry).Name)
	}
}

func TestDoctorChecksEachRoute(t *testing.T) {
	shop, spare := brokenRouteShop(t, servicetest.Env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_CANARY_TO": "+447400123456"})
	spare.Inject(simulator.Message{To: servicetest.Phone(1), Body: "Hello", From: simulator.Sender(3)})
	mistyped := servicetest.Notice(1)
	mistyped.Brand = "acne"
	shop.Offer(mistyped)

	shown := shellAt(t, shop).fails("credentials (broken), brands", "doctor").stdout
	for _, want := range []string{
		`ok +credentials \(spare\)`, `ok +sender \(spare\)`, `warn +sender \(main\)`, `ok +lookups \(spare\)`,
		`warn +canary \(spare\)`, `ok +canary \(default\)`, `fail +brands .*"acne" \(1\)`, `routes\.broken`,
	} {
		require.Regexp(t, want, shown)
	}
}
