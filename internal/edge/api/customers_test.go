package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func (c *client) export(contact string) (export customer.Export, ids []string) {
	c.t.Helper()
	export = decode[customer.Export](c.get("/v1/customers/"+url.PathEscape(contact)), 200)
	for _, record := range export.Notices {
		ids = append(ids, record.ID)
	}
	return export, ids
}

func (c *client) forget(contact string) answer {
	c.t.Helper()
	return c.call(http.MethodDelete, "/v1/customers/"+url.PathEscape(contact), nil)
}

func TestACustomerIsExportedAndErasedUnderEverySpelling(t *testing.T) {
	t.Parallel()
	c := &client{Shop: servicetest.New(t, servicetest.Options{}), t: t, authorization: "Bearer " + servicetest.APIToken}
	c.AddMailbox(mailbox.Options{})
	c.Start()
	const mobile, plain, address = "+5491155550142", "+541155550142", "Buyer+shop@example.com"
	c.post("/v1/notices", `{"id": "one", "to": "`+mobile+`", "text": "Parcel one", "metadata": {"crm": "c-7"}}`).record(201)
	c.Offer(notice.Notice{ID: "two", To: plain, Text: "Parcel two"}, servicetest.Notice(1))
	for _, id := range []string{"one", "two", "shipped-1"} {
		c.Await(id, notice.Delivered)
	}
	c.Reply(mobile, "STOP")
	c.Reply(servicetest.Phone(1), "Thanks")
	c.Offer(notice.Notice{ID: "three", To: plain, Email: address, Text: "Parcel three"})
	c.Await("three", notice.NotSent)
	c.AwaitSent("three~2")

	for _, spelling := range []string{mobile, "+54 11 5555-0142"} {
		export, ids := c.export(spelling)
		require.Equal(t, []string{"one", "two", "three", "three~2"}, ids)
		require.JSONEq(t, `{"crm": "c-7"}`, string(export.Notices[0].Metadata))
		require.Equal(t, c.Get("one").History, export.Notices[0].History)
		require.Len(t, export.Mails, 1)
		require.Equal(t, "Parcel three", export.Mails[0].Body)
		require.Len(t, export.Replies, 1)
		require.Equal(t, "STOP", export.Replies[0].Text)
		require.Len(t, export.OptOuts, 1)
		require.Len(t, export.OptOutHistory, 1)
	}
	export, ids := c.export(strings.ToLower(address))
	require.Equal(t, []string{"three", "three~2"}, ids)
	require.Len(t, export.Replies, 1)

	done := decode[customer.Forgotten](c.forget(plain), 200)
	require.Equal(t, [2]int{4, 1}, [2]int{done.Erased, done.Replies})
	require.Zero(t, decode[customer.Forgotten](c.forget(plain), 200).Erased)
	export, ids = c.export(mobile)
	require.Zero(t, len(ids)+len(export.Mails)+len(export.Replies))
	require.Len(t, export.OptOuts, 1, "an opt-out outlives erasure")
	require.Equal(t, servicetest.Phone(1), c.Get("shipped-1").To)

	require.NotZero(t, c.Logs.FilterMessage("a privacy request was made").Len())
	for _, line := range c.Logs.All() {
		require.NotRegexp(t, `(?i)5555.?0142|buyer`, fmt.Sprint(line.Message, line.ContextMap()))
	}
}

func TestPrivacyRequestsKeepToATokensRightsAndBrands(t *testing.T) {
	c := withTokens(t, intakeOnly)
	const phone, address = "+12025550142", "buyer@example.com"
	c.Offer(notice.Notice{ID: "a", Brand: "acme", To: phone, Text: "One"}, notice.Notice{ID: "z", Brand: "zenith", To: phone, Email: address, Text: "Two"})
	require.Equal(t, 200, c.call(http.MethodPut, "/v1/opt-outs/"+phone+"?brand=zenith", nil).status)

	export, ids := c.as("acme").export(phone)
	require.Equal(t, []string{"a"}, ids)
	require.NotContains(t, marshal(t, export), "zenith")
	require.Equal(t, 200, c.call(http.MethodPut, "/v1/opt-outs/"+phone, nil).status)
	export, _ = c.as("acme").export(address)
	require.NotContains(t, marshal(t, export), phone, "another brand's notice leads to no number")
	_, ids = c.as("read").export(phone)
	require.Equal(t, []string{"a", "z", "z~2"}, ids, "a mail follows the text that was stopped")

	c.as("act").get("/v1/customers/"+phone).problem(403, "")
	c.as("read").forget(phone).problem(403, "")
	c.as("acme").forget(phone).problem(403, "")
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		for _, wrong := range []string{"12", "nobody", "buyer@", "%00"} {
			c.call(method, "/v1/customers/"+wrong, nil).problem(400, "contact")
		}
		c.call(method, "/v1/customers/"+phone+"?brand=acme", nil).problem(400, "brand")
	}
	require.Equal(t, phone, c.Get("a").To)
	require.Equal(t, 3, decode[customer.Forgotten](c.as("act").forget(phone), 200).Erased)
}

func TestAnErasureThatLeavesATextInDoubtSaysSo(t *testing.T) {
	c := start(t, intakeOnly)
	n := servicetest.Notice(1)
	c.Offer(n)
	c.LeaveInDoubt(n, false, &gateway.Error{Class: gateway.Unknown})
	require.Contains(t, c.forget(n.To).problem(409, ""), n.ID)
	require.Equal(t, n.To, c.Get(n.ID).To)
}

func TestAnExportHasTheRowsThatTheOutboxRefused(t *testing.T) {
	t.Parallel()
	c := &client{Shop: servicetest.New(t, servicetest.Options{NoWork: true}), t: t, authorization: "Bearer " + servicetest.APIToken}
	c.Options.Env["SENDONCE_OUTBOX_URL"] = c.DatabaseURL
	const payload = `{"id": "one", "to": "+12025550142", "txet": "Hi"}`
	c.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (payload) VALUES ('` + payload + `')`)
	c.Start()
	export, _ := c.export("+12025550142")
	require.Len(t, export.OutboxRows, 1)
	require.Equal(t, payload, export.OutboxRows[0].Payload)
}
