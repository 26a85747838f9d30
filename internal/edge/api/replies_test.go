package api_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

func TestOptOutsKeepToATokensBrands(t *testing.T) {
	c := withTokens(t, intakeOnly)
	type change struct {
		Changed bool
		Brands  []string
	}
	acme, waiting := c.as("acme"), branded(1, "acme")
	path := "/v1/opt-outs/" + waiting.To
	c.Offer(waiting)

	acme.get(path+"?brand=acme").problem(404, "")
	require.True(t, decode[change](acme.call(http.MethodPut, path+"?brand=Acme", nil), 200).Changed)
	require.False(t, decode[change](acme.call(http.MethodPut, path+"?brand=acme", nil), 200).Changed)
	require.Equal(t, notice.OptedOut, c.Get(waiting.ID).Reason)
	found := decode[optout.OptOut](c.get("/v1/opt-outs/"+url.PathEscape("+1 (202) 555-0101")+"?brand=acme"), 200)
	require.Equal(t, optout.OptOut{Phone: waiting.To, Brand: "acme", Since: found.Since, Source: optout.ByOperator, By: "acme (api)"}, found)
	c.get(path+"?brand=default").problem(404, "")
	require.Equal(t, "acme", decode[optout.OptOut](c.get(path), 200).Brand)
	acme.call(http.MethodDelete, path, nil).problem(403, "brand")

	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodDelete} {
		acme.call(method, path+"?brand=zenith", nil).problem(403, "brand")
		c.call(method, path+"?brand=", nil).problem(400, "brand")
		c.call(method, "/v1/opt-outs/12", nil).problem(400, "phone")
	}
	c.call(http.MethodPut, path+"?brand=acne", nil).problem(422, "brand")
	c.call(http.MethodPut, path, strings.NewReader(`{"brand": "acme"}`)).problem(422, "")

	require.True(t, decode[change](acme.call(http.MethodDelete, path+"?brand=acme", nil), 200).Changed)
	acme.get(path+"?brand=acme").problem(404, "")

	require.Equal(t, change{true, []string{"acme"}}, decode[change](acme.call(http.MethodPut, path, nil), 200))
	c.get(path+"?brand=zenith").problem(404, "")
	require.Equal(t, change{true, []string{"acme", "default", "zenith"}}, decode[change](c.call(http.MethodPut, path, nil), 200))
	require.Equal(t, change{true, []string{"acme"}}, decode[change](c.call(http.MethodDelete, path, nil), 200))
}

func TestRepliesAreFilteredAndPaged(t *testing.T) {
	c := withTokens(t, servicetest.Options{})
	type page struct {
		Replies    []customer.Reply
		NextCursor string `json:"next_cursor"`
	}
	ours, theirs := branded(1, "acme"), branded(2, "zenith")
	c.Offer(ours, theirs)
	c.AwaitSent(ours.ID)
	c.AwaitSent(theirs.ID)
	c.Options.Env["SENDONCE_PUBLIC_URL"] = c.URL
	c.Sim.SetInboundURL(c.URL + "/twilio/inbound")
	c.Stop()
	c.Start()
	first := c.Reply(ours.To, "<b>next door</b>")
	c.Reply(theirs.To, "wrong number")
	c.Reply(servicetest.Phone(3), "who is this?")

	own := decode[page](c.as("acme").get("/v1/replies"), 200).Replies
	require.Len(t, own, 1)
	require.Equal(t, customer.Reply{ID: first.ID, From: ours.To, Text: first.Body, Brand: "acme", ReceivedAt: own[0].ReceivedAt, NoticeID: ours.ID}, own[0])
	cursor := decode[page](c.get("/v1/replies?limit=2"), 200).NextCursor
	for query, want := range map[string]int{
		"": 3, "cursor=" + cursor: 1, "from=" + theirs.To: 1, "brand=default": 1, "since=2020-01-01T00:00:00Z": 3, "since=2100-01-01T00:00:00Z": 0,
		"mark=possible_stop": 1,
	} {
		require.Len(t, decode[page](c.get("/v1/replies?"+query), 200).Replies, want, query)
	}
	c.as("acme").get("/v1/replies?brand=zenith").problem(403, "brand")
	for _, name := range []string{"from", "since", "limit", "cursor", "to", "mark"} {
		c.get("/v1/replies?"+name+"=x").problem(400, name)
	}
}
