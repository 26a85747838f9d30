package console_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestMailIsFoundResolvedAndResent(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.Options.Env["SENDONCE_OUTBOX_URL"] = shop.DatabaseURL
	shop.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (payload) VALUES ('{"email": "Stuck@example.com", oops')`)
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	const landline, lost, found = "landline@example.com", "lost@example.com", "found@example.com"
	text := servicetest.Notice(1)
	text.Email = landline
	shop.Sim.Script(text.To, simulator.Refuse(simulator.CodeInvalidNumber))
	box.Inject(mailbox.LoseReply(found))
	dropped := mailbox.LoseReply(lost)
	dropped.Drop, dropped.Times = true, 1
	box.Inject(dropped)
	shop.Offer(text, notice.Notice{ID: "lost", Email: lost, Text: "Shipped."}, notice.Notice{ID: "found", Email: found, Text: "Shipped."})
	shop.Await("shipped-1~2", notice.Accepted)
	shop.Await("lost", notice.Unconfirmed)
	shop.Await("found", notice.Unconfirmed)
	admin := asAdmin(t, shop)

	for _, typed := range []string{"LANDLINE@Example.com ", "mailto:" + landline, "A Customer <" + landline + ">"} {
		admin.search(typed).says(t, http.StatusOK, "The email that replaces the text left us", "An email in its place: shipped-1~2", "Channel Email")
	}
	admin.get("/notices/shipped-1").says(t, http.StatusOK, "Followed by an email")
	admin.search("stuck@example.com").says(t, http.StatusOK, "In the outbox", "oops")
	admin.search("nobody@example.com").says(t, http.StatusOK, "No notice has that email address")
	list := admin.get("/notices?email=" + found)
	list.says(t, http.StatusOK, "1 notice", found)
	require.NotContains(t, list.text, "erased")

	admin.post("/notices/lost/resend", "").says(t, http.StatusOK, "Nothing was changed", "resolve it first")
	require.NotContains(t, admin.get("/notices/lost").text, "Cancel…")
	shop.Until("the settle time has passed", func() bool { return shop.Get("lost").Entry.Settled() })
	admin.get("/notices/lost/resolve").says(t, http.StatusOK, "By email to "+lost, "on your word alone", "Resolve as not sent")
	admin.post("/notices/lost/resolve", "absent=true").says(t, http.StatusOK, "Resolved as not sent")
	admin.post(admin.post("/notices/lost/correct", "to=&text=Shipped+today.").form(t))
	shop.Await("lost~2", notice.Accepted)
	require.Len(t, box.To(lost), 1)
	require.Contains(t, box.To(lost)[0].Body, "Shipped today.")

	admin.post("/notices/found/resolve", "message_id="+url.QueryEscape("<a.b@mail.example>")).says(t, http.StatusOK, "the mail server took the email")
	review := admin.post("/notices/found/correct", url.Values{"to": {servicetest.Phone(2)}, "text": {"Shipped."}}.Encode())
	review.says(t, http.StatusOK, "It goes as a text, not by email.", "An email has already gone")
	admin.post(review.form(t))
	shop.Await("found~2", notice.Delivered)
	require.Len(t, shop.Sim.Texts(servicetest.Phone(2)), 1)
	require.Len(t, box.To(found), 1)
}

func TestAResendKeepsItsRenderedTextUnlessItIsCorrected(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	write("shipped.liquid", "Order {{ order }} has shipped.")
	write("shipped.email.liquid", "Subject: Shipped\n\nFrom the template.")
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	whole := notice.Notice{ID: "whole", To: servicetest.Phone(1), Template: "shipped", Data: `{"order": 1042}`, Locale: "en-GB"}
	lacking := notice.Notice{ID: "lacking", To: servicetest.Phone(2), Email: "lacking@example.com", Template: "shipped", Data: `{"ordre": 7}`}
	shop.Sim.Script(lacking.To, simulator.Refuse(simulator.CodeInvalidNumber))
	shop.Offer(whole, lacking)
	shop.Until("one is priced and the other waits", func() bool {
		return shop.Get(whole.ID).Price != "" && shop.Get(lacking.ID).Reason == notice.WaitUnconfigured
	})
	admin := asAdmin(t, shop)
	admin.get("/notices/whole").says(t, http.StatusOK, "Channel Text (SMS)", "Template shipped Locale en-GB Segments 1 Price "+shop.Get(whole.ID).Price+" USD")
	admin.get("/notices/lacking").says(t, http.StatusOK, "It cannot be worded from the template shipped", `"ordre": 7`)

	admin.post("/notices/lacking/cancel", "")
	admin.get("/notices/lacking/resend").says(t, http.StatusOK, "It has no text yet.")
	review := admin.post("/notices/lacking/correct", url.Values{"to": {lacking.To}, "text": {"By hand."}}.Encode())
	review.says(t, http.StatusOK, "replaces the template shipped")
	admin.post(review.form(t))
	shop.Await("lacking~3", notice.Accepted)
	require.Empty(t, shop.Get("lacking~2").Template+string(shop.Get("lacking~2").Data))
	require.Contains(t, box.To(lacking.Email)[0].Body, "By hand.")

	write("shipped.liquid", "Edited.")
	admin.post(admin.get("/notices/whole/resend").form(t))
	require.Equal(t, "shipped", shop.Await("whole~2", notice.Delivered).Template)
	require.Equal(t, "Order 1042 has shipped.", shop.Sim.Texts(whole.To)[1].Body)
}

func TestAnOldCancelFormStopsNoLaterMail(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	n := servicetest.Notice(1)
	n.Email = "customer@example.com"
	shop.Offer(n)
	admin := asAdmin(t, shop)
	action, form := admin.get("/notices/shipped-1/cancel").form(t)
	admin.post(action, form).says(t, http.StatusOK, "Canceled. It will not be sent.")
	admin.post(action, form).says(t, http.StatusOK, "It was already canceled.")
	admin.post("/notices/shipped-1/resend", "")
	admin.post("/opt-outs/add?to="+url.QueryEscape(n.To), "").says(t, http.StatusOK, "1 waiting text was stopped")

	admin.post(action, form).says(t, http.StatusOK, "Nothing was changed", "email is not set up for its brand")
	require.Equal(t, notice.Pending, shop.Get("shipped-1~3").State)
}

func TestResendAllLeavesOutACustomerWhoHadAMail(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.AddMailbox(mailbox.Options{})
	shop.Start()
	shop.Offer(notice.Notice{ID: "mail", Email: "customer@example.com", Text: "Shipped."})
	shop.Await("mail", notice.Accepted)
	shop.Sim.Script(servicetest.Phone(1), simulator.Refuse(simulator.CodeInvalidNumber))
	admin := asAdmin(t, shop)
	admin.post("/notices/mail/resend", "to="+url.QueryEscape(servicetest.Phone(1)))
	shop.Await("mail~2", notice.NotSent)

	admin.get("/").says(t, http.StatusOK, "Every customer of the last day has been told")
	admin.get("/bulk/resend?state=not_sent").says(t, http.StatusOK, "Nothing to resend")
}
