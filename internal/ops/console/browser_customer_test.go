package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// rememberBills adds a month of ordinary trade that only the totals remember.
func rememberBills(shop *servicetest.Shop) {
	shop.Exec(pgtest.InsertCosts(`
		SELECT (now() AT TIME ZONE 'UTC')::date - age, 'default', 'US', 'default', 'USD', texts, texts * (0.95 - age * 7 % 5 * 0.006), texts * 0.015, texts + texts / 9, (texts + texts / 9) * 0.0079
		FROM generate_series(0, 29) age, LATERAL (SELECT CASE WHEN age % 7 IN (2, 3) THEN 1400 ELSE 3600 END + age * 379 % 900 AS texts) day
		UNION ALL SELECT (now() AT TIME ZONE 'UTC')::date, 'default', 'US', 'default', '', 212, 150, 0, 230, 0
		UNION ALL SELECT (now() AT TIME ZONE 'UTC')::date - 9, 'outlet', 'US', 'default', 'USD', 640, 601, 12, 655, 5.1745`))
}

func TestRepliesMailAndCostInChromium(t *testing.T) {
	t.Parallel()
	chromium := findChromium(t)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "shipped.liquid"), []byte("Fernhill Books: your order {{ order }} has shipped."), 0o600))
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}, Unverified: true})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	shipped := func(order string, customer int) notice.Notice {
		return notice.Notice{ID: "shipped-" + order, Order: "#" + order, To: servicetest.Phone(customer), Template: "shipped", Data: notice.Data(`{"order": "#` + order + `"}`)}
	}
	first, second, landline, lacking := shipped("1042", 42), shipped("1057", 42), shipped("1043", 43), shipped("1044", 44)
	lacking.Data = `{"ordre": "#1044"}`
	landline.Email = strings.Repeat("long.", 11) + "name@example.com"
	shop.Sim.Script(landline.To, simulator.Undelivered(30006))
	shop.Offer(first, landline, lacking)
	shop.Await(first.ID, notice.Delivered)
	shop.Await(landline.ID+"~2", notice.Accepted)
	shop.Until("it waits for its template", func() bool { return shop.Get(lacking.ID).Reason == notice.WaitUnconfigured })
	awkward := "<img src=x><script>document.title='run'</script> &amp; \u202eenod\n" + strings.Repeat("w", 300)
	shop.Reply(first.To, "Please leave it next door at number 12")
	shop.Reply(first.To, "Stop please")
	shop.Reply(landline.To, awkward)
	second.Email = "customer@example.com"
	shop.Offer(second)
	shop.Await(second.ID+"~2", notice.Accepted)
	require.Len(t, box.To(second.Email), 1)
	require.NoError(t, installation.Of(shop.Ledger).CountShopifySkip(t.Context(), "default", installation.SkipNoContact, "#1050"))
	rememberBills(shop)

	b := openBrowser(t, chromium, shop.URL)

	b.step("support finds a customer by address, and sees their STOP", func(t *testing.T, b browser) {
		b.signIn("support", servicetest.SupportPassword)
		b.visit("/")
		b.shoot("support-overview")
		b.tabTo("Order, phone number, email address or id")
		b.do(chromedp.KeyEvent("Customer@Example.com"))
		b.enter()
		b.shoot("opted-out")
		for _, phrase := range []string{"because you replied STOP", "The email that replaces the text left us", "is opted out of texts", "leave it next door"} {
			require.Contains(t, b.text(), phrase)
		}
		require.NotRegexp(t, `Lift|Resend…`, b.text())
		for name, path := range map[string]string{"cost": "/cost", "unconfigured": "/notices/" + lacking.ID} {
			b.visit(path)
			b.shoot(name)
		}
	})

	b.step("a reply stays text", func(t *testing.T, b browser) {
		b.visit("/notices")
		require.Contains(t, b.text(), "Followed by an email")
		require.NotContains(t, b.text(), "Resent")
		b.visit("/replies")
		b.shoot("replies")
		require.Equal(t, awkward, evaluate[string](b, `document.querySelector(".reply").textContent`))
		require.Zero(t, evaluate[int](b, `document.querySelectorAll("script, main img").length`))
	})

	b.step("an admin lifts an opt-out with a double click, and adds one", func(t *testing.T, b browser) {
		b.signIn("admin", servicetest.AdminPassword)
		b.visit("/notices/" + second.ID)
		b.tabTo("Lift the opt-out…")
		b.enter()
		b.shoot("lift")
		b.doubleClick("button.danger", "+1 202")
		require.Contains(t, b.text(), "Not opted out")
		b.tabTo("Add an opt-out…")
		b.enter()
		b.tabTo("Add the opt-out")
		b.enter()
		b.shoot("number")
		require.Contains(t, b.text(), "it was added by admin (console)")
	})

	b.step("on a phone", func(_ *testing.T, b browser) {
		b.checkOnPhone(map[string]string{
			"skips": "/", "replies": "/replies", "number": numberPage(first.To), "cost": "/cost", "opted-out": "/notices/" + second.ID,
			"mail": "/notices/" + landline.ID, "unconfigured": "/notices/" + lacking.ID, "correct-mail": "/notices/" + landline.ID + "~2/correct",
			"lift": "/opt-outs/lift?to=" + first.To, "found": "/search?q=2025550142", "skipped": "/search?q=1050",
		})
	})
}
