package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// patient keeps a notice unconfirmed for the whole of a test.
var patient = servicetest.Env{"SENDONCE_SETTLE": "30m"}

func TestCancelThenResendSendsOneText(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	later := servicetest.Notice(1)
	later.SendAfter = notice.At(time.Now().Add(time.Hour))
	shop.Offer(later)
	admin := asAdmin(t, shop)

	admin.post("/notices/shipped-1/resend", "").says(t, http.StatusOK, "Nothing was changed", "It is still pending")
	admin.get("/notices/shipped-1/cancel").says(t, http.StatusOK, "Cancel shipped-1?", later.Text)
	require.Equal(t, notice.Pending, shop.Get(later.ID).State, "asking changes nothing")
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusOK, "Your text was not sent, because we canceled it.", "by admin (console)")

	admin.get("/notices/shipped-1/resend").says(t, http.StatusOK, "Resend it", "It will wait for its send_after time")
	shop.Exec(`UPDATE lab.entry SET send_after = NULL, version = version + 1`)
	for _, outcome := range []string{"Its one resend is shipped-1~2", "Nothing more was done It was already resent as shipped-1~2"} {
		resend := admin.post("/notices/shipped-1/resend", "")
		resend.says(t, http.StatusOK, outcome, "A resend: shipped-1~2")
		require.Equal(t, "/notices/shipped-1~2", resend.path)
	}
	shop.Await("shipped-1~2", notice.Delivered)
	require.Len(t, shop.Sim.Texts(later.To), 1)
	admin.get("/notices/shipped-1").says(t, http.StatusOK, "Your text arrived", "The original: shipped-1", "A resend: shipped-1~2", "America/New_York (from the number)")
	require.Contains(t, admin.get("/notices").html, `title="Resent as shipped-1~2"`)
	admin.get("/notices/shipped-1~2/resend").says(t, http.StatusOK, "the customer will have it twice")
	admin.post("/notices/shipped-1~2/cancel", "").says(t, http.StatusOK, "It is already delivered")
	admin.post("/notices/nothing/cancel", "").says(t, http.StatusNotFound, "No notice has that id")

	_, err := customer.Of(shop.Ledger).Forget(t.Context(), later.To, "test")
	require.NoError(t, err)
	erased := admin.get("/notices/shipped-1~2")
	erased.says(t, http.StatusOK, "Its number and text have been erased")
	require.NotContains(t, erased.html, "/resend")
}

func TestResolveTakesAMessageIDOrTheOperatorsWord(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	hidden, vanished := servicetest.Notice(1), servicetest.Notice(2)
	shop.Sim.Script(hidden.To, simulator.ServerError(true).And(simulator.ListLate(time.Hour)).And(simulator.DropCallbacks()))
	shop.Sim.Script(vanished.To, simulator.ServerError(false))
	shop.Offer(hidden, vanished)
	shop.Await(hidden.ID, notice.Unconfirmed)
	shop.Await(vanished.ID, notice.Unconfirmed)
	admin := asAdmin(t, shop)
	admin.get("/").says(t, http.StatusOK, "2 customers have not been told", "2 May have gone out")

	admin.post("/notices/shipped-1/resolve", "").says(t, http.StatusOK, "A message id is")
	admin.post("/notices/shipped-1/resolve", "message_id="+strings.Repeat("a", 50000)).says(t, http.StatusBadRequest, "Nothing was changed")
	unknown := "SM" + strings.Repeat("0", 32)
	refused := admin.post("/notices/shipped-1/resolve", "message_id="+unknown)
	refused.says(t, http.StatusOK, "The gateway has no message with that id.")
	require.Contains(t, refused.html, `value="`+unknown+`"`, "what was typed is kept")
	require.Contains(t, refused.html, `name="force"`)
	require.NotRegexp(t, `name="force"|Nothing was changed`, admin.get(refused.address).html, "Back or reload shows no old error")
	message := shop.Sim.Texts(hidden.To)[0].ID
	admin.post("/notices/shipped-1/resolve", "message_id=+"+message).says(t, http.StatusOK, "as message "+message, "by admin (console)")
	admin.post("/notices/shipped-1/resolve", "message_id="+message).says(t, http.StatusOK, "Nothing more was done")

	require.NotContains(t, admin.get("/notices/shipped-2/resolve").html, `name="absent"`)
	admin.post("/notices/shipped-2/resolve", "absent=true").says(t, http.StatusOK, "could still become a text")
	require.NotRegexp(t, `\dT\d\d:|[Pp]ost|replica|not_sent`, admin.get("/notices/shipped-2/resolve").text+admin.get("/notices/shipped-2").text)
	shop.Exec(`UPDATE lab.entry SET version = version + 1, first_post_at = first_post_at - interval '1 hour',
		last_post_at = last_post_at - interval '1 hour', due_at = now() + interval '1 hour' WHERE id = 'shipped-2';
		UPDATE lab.entry SET first_post_at = first_post_at - interval '2 hours', last_post_at = last_post_at - interval '2 hours',
		version = version + 1 WHERE id = 'shipped-1'`)
	require.Contains(t, admin.get("/notices/shipped-2/resolve").html, `name="absent"`)
	admin.post("/notices/shipped-2/resolve", "absent=true").says(t, http.StatusOK, "Resolved as not sent", "by admin (console)")
	require.Empty(t, shop.Sim.Texts(vanished.To))
}

func TestAnObjectionCanBeOverruled(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true})
	n := servicetest.Notice(1)
	shop.Offer(n)
	shop.LeaveInDoubt(n, false, &gateway.Error{Class: gateway.Unknown, Detail: "timeout"})
	shop.Exec(`UPDATE lab.entry SET account = 'retired', first_post_at = now() - interval '1 hour', last_post_at = now() - interval '1 hour'`)
	admin := asAdmin(t, shop)

	objected := admin.post("/notices/shipped-1/resolve", "absent=true")
	objected.says(t, http.StatusOK, "Nothing was changed", "another gateway account", "Force it")
	action, form := objected.form(t)
	admin.post(action, form).says(t, http.StatusOK, "Nothing was changed")
	require.Equal(t, notice.Unconfirmed, shop.Get(n.ID).State, "the box was not ticked")
	admin.post(action, form+"&force=true").says(t, http.StatusOK, "Resolved as not sent", "forced though")
	stale := admin.post(action, form+"&force=true")
	stale.says(t, http.StatusOK, "Nothing more was done It had been settled already: Not sent (absent).")
	require.NotContains(t, stale.text, "Resolved as")

	admin.get("/bulk/resend?reason=absent").says(t, http.StatusOK, "For 1, it was never proved")
	const unproved = "It was never proved that shipped-1 was not sent"
	admin.get("/notices/shipped-1/resend").says(t, http.StatusOK, unproved)
	admin.post("/notices/shipped-1/resend", "").says(t, http.StatusOK, unproved, "Resent as shipped-1~2, though it was never proved")
}

func TestThePhoneGetsTheCorrectionThatWasConfirmed(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	wrong, right := servicetest.Notice(1), servicetest.Phone(2)
	shop.Sim.Script(wrong.To, simulator.Refuse(simulator.CodeInvalidNumber))
	shop.Offer(wrong)
	shop.Await(wrong.ID, notice.NotSent)
	admin := asAdmin(t, shop)
	plainAction, plainForm := admin.get("/notices/shipped-1/resend").form(t)

	mistyped := admin.post("/notices/shipped-1/correct", "to=12&text=Kept")
	mistyped.says(t, http.StatusOK, "Nothing was changed", "The number", "Kept")
	admin.post("/notices/shipped-1/correct", "to=&text=Kept").says(t, http.StatusOK, "both a number and a text")
	review := admin.post("/notices/shipped-1/correct", url.Values{"to": {"(202) 555-0102"}, "text": {"One & <two>\r\n+ three"}}.Encode())
	review.says(t, http.StatusOK, "To +1 202-555-0102", "The number was +1 202-555-0101.")
	require.Empty(t, shop.Get(wrong.ID).ResentAs)
	admin.post(review.form(t)).says(t, http.StatusOK, "Its one resend is shipped-1~2")
	admin.post(review.form(t)).says(t, http.StatusOK, "Nothing more was done")
	admin.post(plainAction, plainForm).says(t, http.StatusOK, "Nothing was changed", "with another number or text")

	shop.Await("shipped-1~2", notice.Delivered)
	require.Empty(t, shop.Sim.Texts(wrong.To))
	require.Len(t, shop.Sim.Texts(right), 1)
	require.Equal(t, "One & <two>\n+ three", shop.Sim.Texts(right)[0].Body)
}

func TestALateReceiptStopsAResendAndInvitesNoOther(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true})
	shop.Offer(servicetest.Notices(1, 2)...)
	admin := asAdmin(t, shop)
	receive := func(id string, state notice.State) {
		_, err := shop.Ledger.Adopt(t.Context(), shop.Get(id).Entry, lifecycle.Evidence{
			Receipt: gateway.Receipt{MessageID: "SM" + id, State: state}, Source: lifecycle.FromCallback,
		})
		require.NoError(t, err)
	}

	receive("shipped-1", notice.Undelivered)
	action, form := admin.get("/notices/shipped-1/resend").form(t)
	receive("shipped-1", notice.Delivered)
	admin.post(action, form).says(t, http.StatusOK, "Nothing was changed", "has changed since you confirmed", "Your text arrived")
	require.Empty(t, shop.Get("shipped-1").ResentAs)

	receive("shipped-2", notice.Undelivered)
	admin.post(admin.get("/notices/shipped-2/resend").form(t))
	receive("shipped-2", notice.Delivered)
	for _, id := range []string{"shipped-2", "shipped-2~2"} {
		story := admin.get("/notices/" + id)
		story.says(t, http.StatusOK, "Your text arrived", "The customer has the text", "was stopped")
		require.NotContains(t, story.html, "/resend")
	}
}

func TestABrandIsListedAndPausedByItself(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true})
	shop.Offer(servicetest.Notices(1, 3)...)
	brands := map[string][]string{"default": {"default"}, "acme": {"main", "spare"}}
	shop.PublishBrands(brands)
	shop.Exec(`UPDATE lab.entry SET brand = 'acme' WHERE id <> 'shipped-1'`)
	require.NoError(t, installation.Of(shop.Ledger).ReportHold(t.Context(), "replica", "main", "the credentials were refused"))
	admin := asAdmin(t, shop)
	require.Equal(t, []string{"shipped-3", "shipped-2"}, admin.get("/notices?brand=acme").listed())

	overview := admin.get("/")
	overview.says(t, http.StatusOK, "main Held The credentials were refused.", "Its brands have a spare.")
	require.Contains(t, overview.html, `href="/pause?route=spare"`)
	admin.post(admin.get("/pause?brand=acme").form(t)).says(t, http.StatusOK, "The brand acme is paused Since", "2 Sending is paused", "2 waiting. The oldest text has been due for")
	admin.get("/notices/shipped-2").says(t, http.StatusOK, "its brand, acme, is paused", "Brand acme")
	admin.get("/notices/shipped-1").says(t, http.StatusOK, "It is waiting its turn.")
	admin.post("/pause?route=misspelt", "").says(t, http.StatusOK, "Nothing was changed", "There is no route")
	require.NotContains(t, asSupport(t, shop).get("/").html, "/resume")

	admin.post(admin.get("/bulk/cancel?brand=acme").form(t)).says(t, http.StatusOK, "2 of 2 canceled")
	admin.get("/notices?brand=acme&state=not_sent").says(t, http.StatusOK, "2 notices")
	admin.post(admin.get("/resume?brand=acme").form(t)).says(t, http.StatusOK, "The brand acme is resumed")
}

func TestPauseAndResume(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	admin := asAdmin(t, shop)
	admin.post(admin.get(admin.get("/").link(t, "Pause sending")).form(t)).says(t, http.StatusOK, "Sending is paused", "Sending was paused", "by admin (console)")
	n := servicetest.Notice(1)
	shop.Offer(n)
	asSupport(t, shop).get("/notices/shipped-1").says(t, http.StatusOK, "We have paused our texts", "Ask an admin to resume")
	require.NotRegexp(t, `/resume|/bulk|Next, run`, asSupport(t, shop).get("/").html)
	require.Empty(t, shop.Sim.Texts(n.To))

	asked := admin.get(admin.get("/").link(t, "Resume sending"))
	asked.says(t, http.StatusOK, "1 pending notice")
	admin.post(asked.form(t)).says(t, http.StatusOK, "Sending is resumed")
	shop.Await(n.ID, notice.Delivered)

	shop.SetPaused(true)
	admin.post(asked.form(t)).says(t, http.StatusOK, "Nothing was changed", "was paused again after you opened that page", "Sending was paused")
}

func TestResendAllNamesACustomerWhoHasOptedOutSinceTheCount(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	for _, n := range servicetest.Notices(1, 2) {
		shop.Sim.Script(n.To, simulator.Refuse(simulator.CodeInvalidNumber))
		shop.Offer(n)
		shop.Await(n.ID, notice.NotSent)
	}
	admin := asAdmin(t, shop)
	asked := admin.get("/bulk/resend?state=not_sent")
	admin.post("/opt-outs/add?to="+url.QueryEscape(servicetest.Phone(1)), "")
	admin.post(asked.form(t)).says(t, http.StatusOK, "2 of 2 resent. 1 of those will not be texted")
	require.Equal(t, notice.OptedOut, shop.Await("shipped-1~2", notice.NotSent).Reason)
	shop.Await("shipped-2~2", notice.Delivered)
	require.Empty(t, shop.Sim.Texts(servicetest.Phone(1)))
}
