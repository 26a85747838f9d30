package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const (
	delivered   = "shipped-20417-1"
	undelivered = "shipped-20419-1"
	unconfirmed = "shipped-20420-1"
	scheduled   = "shipped-20424-1"
)

// rememberTrade adds a day of ordinary trade that only the totals remember.
func rememberTrade(shop *servicetest.Shop) {
	shop.Exec(pgtest.InsertCounts(`
		SELECT now() - hours * interval '1 hour', state, reason,
			share * (30 + 420 * exp(-power((hours - 6) / 4.2, 2)) + 170 * exp(-power((hours - 22) / 2.6, 2))) * (0.85 + hours * 7 % 5 * 0.06)
		FROM generate_series(0, 23) hours,
			(VALUES ('delivered', '', 1), ('accepted', '', 0.05), ('undelivered', '', 0.014), ('not_sent', 'opted_out', 0.007)) AS kinds (state, reason, share)`))
	shop.Exec(pgtest.InsertCounts(`VALUES ('epoch', 'delivered', '', 178204), ('epoch', 'accepted', '', 8630),
			('epoch', 'undelivered', '', 2311), ('epoch', 'not_sent', 'opted_out', 1187)`))
}

// busyShop has one notice of each kind.
func busyShop(t *testing.T) *servicetest.Shop {
	shop := servicetest.Start(t, servicetest.Options{Env: patient, Unverified: true})
	stories := []struct {
		fault simulator.Fault
		ends  notice.State
	}{
		{simulator.Normal(), notice.Delivered},
		{simulator.Refuse(21610), notice.NotSent},
		{simulator.LoseReply().And(simulator.Undelivered(30003)).And(simulator.Fault{DeliverAfter: 2 * time.Second, CallbackOrder: []string{"undelivered"}}), notice.Undelivered},
		{simulator.Vanish(), notice.Unconfirmed},
		{simulator.Normal(), notice.Delivered},
		{simulator.Normal(), notice.Delivered},
		{simulator.StaySent(), notice.Accepted},
		{simulator.Normal(), notice.Pending},
	}
	notices := make([]notice.Notice, len(stories))
	for i, story := range stories {
		notices[i] = notice.Notice{
			ID: fmt.Sprintf("shipped-%d-1", 20417+i), To: servicetest.Phone(12 + 11*i),
			Text: fmt.Sprintf("Fernhill Books: your order %d has shipped and should arrive on Tuesday. Track it at https://example.com/t/%[1]d", 20417+i),
		}
		if story.ends == notice.Pending {
			notices[i].SendAfter = notice.At(time.Now().Add(9 * time.Hour))
		}
		shop.Sim.Script(notices[i].To, story.fault)
	}
	shop.Offer(notices...)
	for i, story := range stories {
		shop.Await(notices[i].ID, story.ends)
	}
	shop.Until("the jobs have ended", func() bool {
		return shop.Count(`SELECT count(*) FROM sendonce.river_job WHERE args ? 'notice_id' AND finalized_at IS NOT NULL`) == len(stories)-1
	})
	return shop
}

func TestInChromium(t *testing.T) {
	t.Parallel()
	chromium := findChromium(t)
	shop := busyShop(t)
	rememberTrade(shop)
	b := openBrowser(t, chromium, shop.URL)

	b.step("search by keyboard", func(t *testing.T, b browser) {
		b.visit("/")
		b.shoot("console")
		b.tabTo("Order, phone number, email address or id")
		b.do(chromedp.KeyEvent("(202) 555-0134"))
		b.enter()
		require.Equal(t, undelivered+" · sendonce", evaluate[string](b, `document.title`))
		require.Contains(t, b.text(), "Your text did not arrive, because your phone was off or out of reach.")
	})

	b.step("a corrected resend goes once, and Back shows no old error", func(t *testing.T, b browser) {
		b.visit("/notices/" + undelivered + "/correct")
		review := func(number string) {
			evaluate[string](b, fmt.Sprintf(`document.getElementById("to").value = %q`, number))
			b.tabTo("Review the resend")
			b.enter()
		}
		review("555")
		require.Contains(t, b.text(), "Nothing was changed")
		b.shoot("correct")
		review("202 555 0135")
		b.shoot("resend")
		b.back("Correct and resend")
		require.NotContains(t, b.text(), "Nothing was changed")
		review("202 555 0135")

		b.doubleClick("button.primary", undelivered+"~2 ·")
		shop.Await(undelivered+"~2", notice.Delivered)
		b.back("Resend " + undelivered)
		require.Contains(t, b.text(), "It was already resent")
		require.Len(t, shop.Sim.Texts("+12025550135"), 1)
		require.Equal(t, shop.Get(undelivered).Text, shop.Sim.Texts("+12025550135")[0].Body)
		b.visit("/notices/" + undelivered)
		b.shoot("notice")
	})

	b.step("cancel asks first", func(t *testing.T, b browser) {
		b.visit("/notices/" + scheduled)
		b.tabTo("Cancel…")
		b.enter()
		b.shoot("cancel")
		require.Equal(t, notice.Pending, shop.Get(scheduled).State)
		b.tabTo("Cancel this notice")
		b.enter()
		require.Contains(t, b.text(), "by admin (console)")
		require.Equal(t, notice.Canceled, shop.Get(scheduled).Reason)
	})

	b.step("River UI leads back to the notice as it is now", func(t *testing.T, b browser) {
		b.visit("/riverui/jobs?state=cancelled")
		b.awaitText(unconfirmed)
		b.shoot("river-jobs")
		for id, sentence := range map[string]string{
			delivered:   "is now delivered",
			unconfirmed: "when this job ended the text might have gone out",
			scheduled:   "is now not sent (canceled)",
		} {
			b.visit("/notices/" + id)
			b.tabTo("Open in River UI")
			b.enter()
			b.awaitText(sentence)
			b.awaitText("The notice " + id + " is now")
			b.shoot("river-job-" + id)
			require.Equal(t, "/notices/"+id, evaluate[string](b, `document.querySelector("#sendonce-bar a").pathname`))
		}
	})

	awkward := notice.Notice{
		ID: strings.Repeat("W", 128), To: "+442079460018", SendAfter: notice.At(time.Now().Add(time.Hour)),
		Text: "تم شحن طلبك\n</p><img src=x><script>document.title='run'</script> &amp; \u202eenod" + strings.Repeat("w", 200),
	}
	shop.Offer(awkward)
	shop.SetPaused(true)
	shop.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '52 minutes', version = version + 1 WHERE state = 'unconfirmed'`)

	shop.PublishBrands(map[string][]string{"default": {"default"}, "outlet": {"main", "spare"}})
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "main", "the credentials were refused"))

	b.step("a text stays text", func(t *testing.T, b browser) {
		for path, holder := range map[string]string{"/notices": ".text div", "/notices/" + awkward.ID: ".bubble", "/notices/" + awkward.ID + "/cancel": ".bubble"} {
			b.visit(path)
			element := fmt.Sprintf(`document.querySelector(%q)`, holder)
			require.Equal(t, awkward.Text, evaluate[string](b, element+`.textContent`))
			require.Zero(t, evaluate[int](b, `document.querySelectorAll("script, main img").length`))
			require.Equal(t, "rtl isolate", evaluate[string](b, `(s => s.direction + " " + s.unicodeBidi)(getComputedStyle(`+element+`))`))
		}
	})

	b.step("dark, and on a phone", func(t *testing.T, b browser) {
		const background = `getComputedStyle(document.body).backgroundColor`
		light := evaluate[string](b, background)
		b.prefer("dark")
		b.visit("/")
		require.NotEqual(t, light, evaluate[string](b, background))
		b.shoot("dark")
		b.prefer("light")
		for name, path := range map[string]string{"list": "/notices", "bulk": "/bulk/cancel", "runbook": "/runbook"} {
			b.visit(path)
			b.shoot(name)
		}

		b.checkOnPhone(map[string]string{
			"overview": "/", "list": "/notices", "search": "/search?q=5550", "notice": "/notices/" + unconfirmed,
			"awkward": "/notices/" + awkward.ID, "resolve": "/notices/" + unconfirmed + "/resolve",
			"story": "/notices/" + undelivered, "correct": "/notices/" + delivered + "/correct", "resend": "/notices/" + delivered + "/resend",
			"bulk": "/bulk/resend?state=delivered", "resume": "/resume", "runbook": "/runbook",
		})
	})
}
