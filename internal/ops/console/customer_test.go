package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func numberPage(number string) string { return "/number?to=" + url.QueryEscape(number) }

func TestRepliesAndTheirOptOutStandBesideTheNotices(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	n := servicetest.Notice(1)
	shop.Offer(n)
	shop.Await(n.ID, notice.Delivered)
	shop.Reply(n.To, "Leave it <b>next door</b>")
	shop.Reply(n.To, "Stop please")
	support, admin := asSupport(t, shop), asAdmin(t, shop)

	for _, p := range []page{support.search("(202) 555-0101"), support.get(numberPage(n.To)), support.get("/notices?to=" + url.QueryEscape(n.To))} {
		p.says(t, http.StatusOK, n.ID, "Leave it <b>next door</b>", "Stop please", "the customer replied STOP", "Since "+time.Now().UTC().Format("2 Jan 2006"))
		require.NotRegexp(t, `<b>next|/opt-outs/`, p.html)
	}
	require.Regexp(t, `Stop please.*next door`, support.get("/replies").text, "newest first")

	admin.get("/notices/shipped-1/resend").says(t, http.StatusOK, "It will not go as a text, because the number is opted out.")
	admin.get("/bulk/resend?state=delivered").says(t, http.StatusOK, "Nothing to resend")
	admin.post("/notices/shipped-1/resend", "").says(t, http.StatusOK, "Its one resend is shipped-1~2. It will not go")
	require.Equal(t, notice.OptedOut, shop.Await("shipped-1~2", notice.NotSent).Reason)
	require.Len(t, shop.Sim.Texts(n.To), 1)

	shop.Reply(n.To, "START")
	support.get(numberPage(n.To)).says(t, http.StatusOK, "Not opted out", "by the customer’s START")
}

func TestOnlyAnAdminAddsOrLiftsAnOptOut(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	support, admin := asSupport(t, shop), asAdmin(t, shop)
	n := servicetest.Notice(1)

	unknown := admin.search(n.To)
	unknown.says(t, http.StatusOK, "Nothing found", "is not opted out")
	add := admin.get(unknown.link(t, "Open the page")).link(t, "Add an opt-out")
	support.post(add, "").says(t, http.StatusForbidden)
	admin.post(add+"&brand=misspelt", "").says(t, http.StatusNotFound, "No such brand")
	admin.post("/opt-outs/add?to=555", "").says(t, http.StatusBadRequest, "could not be read")
	support.get(numberPage(n.To)).says(t, http.StatusOK, "Not opted out")
	admin.post(admin.get(add).form(t)).says(t, http.StatusOK, "The number is opted out of every brand.", "added by admin (console)")
	support.search("202 555 0101").says(t, http.StatusOK, "is opted out of texts", "added by admin (console)")

	shop.Offer(n)
	shop.Await(n.ID, notice.NotSent)
	support.get("/notices/"+n.ID).says(t, http.StatusOK, "your number is on our list of those who want no texts")
	admin.get("/bulk/resend?reason=opted_out").says(t, http.StatusOK, "1 will not go as a text")
	other := servicetest.Notice(2)
	shop.Offer(other)
	shop.Await(other.ID, notice.Delivered)
	admin.post("/notices/shipped-2/correct", url.Values{"to": {n.To}, "text": {other.Text}}.Encode()).says(t, http.StatusOK, "It will not go as a text")

	lift := admin.get("/notices/"+n.ID).link(t, "Lift the opt-out")
	action, form := admin.get(lift).form(t)
	support.post(action, form).says(t, http.StatusForbidden)
	admin.post(action, form).says(t, http.StatusOK, "no longer opted out", "by admin (console)")
	admin.post(add, "")
	admin.post(action, form).says(t, http.StatusOK, "Nothing was changed", "has changed since you confirmed")
	require.Empty(t, shop.Sim.Texts(n.To))

	admin.post(admin.get(lift).form(t))
	admin.get("/notices/"+n.ID).says(t, http.StatusOK, "An admin has lifted the opt-out.")
	admin.post("/notices/"+n.ID+"/resend", "")
	shop.Await(n.ID+"~2", notice.Delivered)
	require.Len(t, shop.Sim.Texts(n.To), 1)
}

func TestRepliesArePagedAndFoundWithNoNotice(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	var heard []customer.Heard
	for i := range 60 {
		heard = append(heard, customer.Heard{
			Reply: gateway.Reply{MessageID: fmt.Sprint("SM", i), From: servicetest.Phone(i % 2), Text: fmt.Sprint("reply-", i)},
		})
	}
	require.NoError(t, customer.Of(shop.Ledger).Hear(t.Context(), gateway.Contract{}, heard...))
	support := asSupport(t, shop)
	count := func(p page) int { return strings.Count(p.text, "reply-") }

	first := support.get("/replies")
	require.Equal(t, []int{50, 10}, []int{count(first), count(support.get(first.next()))})
	found := support.search("(202) 555-0101")
	require.Equal(t, []int{10, 30}, []int{count(found), count(support.get(found.link(t, "See all")))})
	support.get("/replies?brand=acme").says(t, http.StatusOK, "There are no replies")
	support.get("/replies?cursor=x").says(t, http.StatusBadRequest, "link is damaged")
}

func TestWhatCannotBeReadIsNotShownAsNothing(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true, ExpectErrors: true})
	n := servicetest.Notice(1)
	shop.Offer(n)
	admin := asAdmin(t, shop)
	for table, paths := range map[string][]string{
		"reply": {"/replies", "/notices/" + n.ID, numberPage(n.To), "/search?q=2025550177"}, "opt_out_word": {numberPage(n.To), "/search?q=2025550177"}, "total_by_day": {"/cost"}, "shopify_skip": {"/"},
	} {
		shop.Exec(`ALTER TABLE sendonce.` + table + ` RENAME TO gone`)
		for _, path := range paths {
			admin.get(path).says(t, http.StatusServiceUnavailable, "The ledger could not be read")
		}
		shop.Exec(`ALTER TABLE sendonce.gone RENAME TO ` + table)
	}
}

func TestALiftPageThatWasLeftOpenCannotLiftANewerStop(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	admin, number := asAdmin(t, shop), servicetest.Phone(1)
	shop.Reply(number, "Stop please")
	shop.Reply(number, "Can I cancel?")
	action, form := admin.get(admin.get(numberPage(number)).link(t, "Lift the opt-out")).form(t)
	shop.Reply(number, "STOP, I mean it")

	admin.post(action, form).says(t, http.StatusOK, "Nothing was changed", "Opted out")
	marked := admin.get("/replies?mark=possible_stop")
	marked.says(t, http.StatusOK, "Can I cancel?")
	require.NotContains(t, marked.text, "I mean it")
}
