package alarm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pagertest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// branded returns a stopped shop. The route main is on the first account, and the routes uk and spare are on the other.
func branded(t *testing.T, options servicetest.Options, spareKeys func(string) string) (shop *servicetest.Shop, other servicetest.Account) {
	t.Parallel()
	options.Unverified = true
	shop = servicetest.New(t, options)
	other = shop.AddAccount()
	shop.SetFile(fmt.Sprintf(`routes:
  main: {%s, countries: [US]}
  uk: {%s, countries: [GB]}
  spare: {%s}
brands:
  acme: {routes: [main, spare]}
  bolt: {routes: [main, uk]}
  core: {routes: [spare]}
`, shop.FirstAccount().Twilio(simulator.Sender(2)), spareKeys(other.Twilio(simulator.Sender(3))), spareKeys(other.Twilio(simulator.Sender(4)))))
	return shop, other
}

func asGiven(keys string) string { return keys }

func offer(shop *servicetest.Shop, brand string, notices ...notice.Notice) []notice.Notice {
	for i := range notices {
		notices[i].Brand = brand
	}
	shop.Offer(notices...)
	return notices
}

func pages(shop *servicetest.Shop) (summaries string) {
	for _, a := range alarms(shop) {
		if a.Severity == alarm.Page {
			summaries += a.Name + " " + a.Summary + " " + a.Next + "\n"
		}
	}
	return summaries
}

const ageThePending = `UPDATE lab.entry SET ready_at = now() - interval '11 minutes', created_at = now() - interval '11 minutes' WHERE state = 'pending'`

func TestAStallPagesBesideOtherBrandsAndCountriesThatFlow(t *testing.T) {
	duty := pagertest.Start(t)
	shop, _ := branded(t, servicetest.Options{Env: servicetest.Env{"PAGERDUTY_ROUTING_KEY": pagertest.RoutingKey, "PAGERDUTY_EVENTS_URL": duty.URL}}, asGiven)
	shop.SetPause(installation.PauseRoute, "main", true)
	shop.Start()
	shop.AwaitSent(offer(shop, "acme", servicetest.Notice(1))[0].ID)
	shop.AwaitSent(offer(shop, "bolt", notice.Notice{ID: "british", To: "+447400123456", Text: "Shipped."})[0].ID)
	require.Equal(t, []string{alarm.QueuePaused}, names(shop))

	shop.SetPause(installation.PauseBrand, "acme", true)
	shop.SetPause(installation.PauseBrand, "core", true)
	offer(shop, "acme", servicetest.Notice(2))
	offer(shop, "bolt", servicetest.Notice(3))
	offer(shop, "core", servicetest.Notice(4))
	shop.Exec(ageThePending)
	require.Regexp(t, `^SendonceSendingStalled Brand bolt: .*route main was paused.*resume --route main\n`+
		`SendonceSendingStalled Brand core: .*resume --brand core\n$`, pages(shop), "acme has just made progress")
	duty.Until("each brand has its incident", func() bool { return len(duty.Open()) == 2 })

	shop.SetPause(installation.PauseBrand, "core", false)
	duty.Until("one is resolved", func() bool { return len(duty.Open()) == 1 })
	require.Contains(t, duty.Open()[0].Summary, "Brand bolt")
}

func TestARefusedRoutePagesOnlyForTheBrandWithNoSpare(t *testing.T) {
	shop, _ := branded(t, servicetest.Options{}, asGiven)
	shop.Start()
	shop.AwaitSent(offer(shop, "acme", servicetest.Notice(1))[0].ID)
	shop.Stop()
	hold := func(brand string, n int) {
		offer(shop, brand, servicetest.Notice(n))
		shop.Exec(`UPDATE lab.entry SET reason = 'held', fault = 'sender', route = 'main', detail = 'code 21606', holds = 1,
			ready_at = now() - interval '2 minutes' WHERE state = 'pending'`)
	}
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "main", "code 21606"))
	hold("acme", 2)
	require.Equal(t, []string{alarm.SendingHeld}, names(shop))
	status := shop.Status()
	require.Equal(t, report.RouteHeld, status.Route("main").Health)
	require.Equal(t, []string{"acme", "bolt"}, status.Route("main").Brands)

	hold("bolt", 3)
	require.Regexp(t, `^SendonceSenderRefused Brand bolt: .*on the route main: code 21606.*\n$`, pages(shop), "uk is no spare for main")
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "spare", "no answer"))
	require.Contains(t, pages(shop), "Brand acme")
}

func TestASmallBrandsFailuresPageBesideALargeOne(t *testing.T) {
	shop, _ := branded(t, servicetest.Options{}, asGiven)
	for _, n := range offer(shop, "bolt", servicetest.Notices(0, 10)...) {
		shop.Sim.Script(n.To, simulator.Undelivered(30007))
	}
	offer(shop, "acme", servicetest.Notices(10, 30)...)
	shop.Start()
	shop.Until("all have ended", func() bool {
		counts := shop.Status().Counts
		return counts[notice.Delivered] == 30 && counts[notice.Undelivered] == 10
	})
	require.NoError(t, shop.Ledger.CompactTotals(t.Context()))
	require.Regexp(t, `^SendonceMostlyUndelivered Brand bolt: 10 of the 10 .*--brand bolt\n$`, pages(shop))
	status := shop.Status()
	require.EqualValues(t, 30, status.Brand("acme").LastDay[notice.Delivered])
}

func TestWhatTheSettingsLackPagesAndIsNamed(t *testing.T) {
	shop, _ := branded(t, servicetest.Options{}, asGiven)
	shop.Start()
	offer(shop, "acne", servicetest.Notice(1))
	offer(shop, "bolt", notice.Notice{ID: "french", To: "+33612345678", Text: "Shipped."})
	shop.Until("both wait", func() bool { return len(shop.Status().Lacks) == 2 })
	shop.Exec(ageThePending)
	require.Regexp(t, `^SendonceUnconfigured 2 notices .*no brand "acne".*FR.*\n$`, pages(shop))
}

func TestOneAccountsWrongTokenWarnsWhileAnothersCallbacksArrive(t *testing.T) {
	// The API key posts, so that only the signature is wrong.
	shop, _ := branded(t, servicetest.Options{}, func(keys string) string {
		return strings.Replace(keys, `auth_token: "0`, `auth_token: "9`, 1) + fmt.Sprintf(", api_key: %q, api_secret: %q", simulator.APIKey, simulator.APISecret)
	})
	shop.Start()
	offer(shop, "core", servicetest.Notice(1))
	shop.Await(offer(shop, "acme", servicetest.Notice(2))[0].ID, notice.Delivered)
	await(shop, alarm.CallbacksRefused)
	require.Regexp(t, `on the route spare: .*account AC0+11 `, alarms(shop)[0].Summary)
	require.NotContains(t, alarms(shop)[0].Summary, "main")
}

func TestACallbackChangesOnlyItsOwnAccountsNotice(t *testing.T) {
	shop, other := branded(t, servicetest.Options{ExpectErrors: true, Env: servicetest.Env{"SENDONCE_RECONCILE_EVERY": "1m", "SENDONCE_SETTLE": "1h"}}, asGiven)
	shop.Start()
	n := servicetest.Notice(1)
	shop.Sim.Script(n.To, simulator.Vanish())
	shop.Await(offer(shop, "acme", n)[0].ID, notice.Unconfirmed)

	sent := shop.AwaitSent(offer(shop, "core", servicetest.Notice(2))[0].ID)
	shop.Await(sent.ID, notice.Delivered)
	stray := other.Inject(simulator.Message{
		To: n.To, Body: n.Text, CallbackURL: shop.URL + "/twilio/status?key=" + gateway.Key(n.ID),
	})
	status, err := other.Callback(stray.ID, "delivered", 0)
	require.NoError(t, err)
	require.Equal(t, http.StatusNoContent, status)
	require.Equal(t, notice.Unconfirmed, shop.Get(n.ID).State)
}
