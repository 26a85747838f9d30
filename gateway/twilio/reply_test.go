package twilio_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

const (
	inboundURL = publicURL + "/twilio/inbound"
	replied    = "MessageSid=" + sid + "&From=%2B12025550142&To=%2B12025550100&SmsStatus=received"
)

func postedReply(body string) *http.Request {
	return callback("", body, signURL(authToken, inboundURL, body))
}

func TestReadReply(t *testing.T) {
	t.Parallel()
	client := listener(t)
	const fields = replied + "&AccountSid=" + accountSID + "&MessagingServiceSid=MG1&OptOutType=STOP&Body=Arr%C3%AAt%00+%FF&NewField=1"
	byGet := httptest.NewRequest(http.MethodGet, "/twilio/inbound?"+fields, nil)
	byGet.Header.Set("X-Twilio-Signature", signURL(authToken, inboundURL+"?"+fields, ""))
	for _, request := range []*http.Request{postedReply(fields), byGet} {
		reply, err := client.ReadReply(request)
		require.NoError(t, err, request.Method)
		require.Equal(t, gateway.Reply{
			MessageID: sid, From: message.To, To: gateway.Sender{From: "+12025550100", Service: "MG1"},
			Text: "Arrêt \uFFFD", Keyword: gateway.KeywordStop,
		}, reply)
	}

	_, err := client.ReadReply(postedReply(replied + "&Body=" + url.QueryEscape(strings.Repeat("📦", 1600))))
	require.NoError(t, err)

	answer := httptest.NewRecorder()
	client.AcknowledgeReply(answer)
	require.Equal(t, "text/xml", answer.Header().Get("Content-Type"))
	require.Equal(t, "<Response></Response>", answer.Body.String())
}

func TestReadReplyRefuses(t *testing.T) {
	t.Parallel()
	client := listener(t)
	for name, request := range map[string]*http.Request{
		"another token":    callback("", replied, signURL("other", inboundURL, replied)),
		"another path":     callback("", replied, signURL(authToken, publicURL+"/twilio/status", replied)),
		"an added field":   callback("", replied+"&Body=STOP", signURL(authToken, inboundURL, replied)),
		"a repeated field": postedReply(replied + "&Body=Thanks&Body=STOP"),
		"no signature":     callback("", replied, ""),
	} {
		_, err := client.ReadReply(request)
		require.ErrorIs(t, err, gateway.ErrBadSignature, name)
	}
	_, err := client.ReadReply(postedReply(replied + "&AccountSid=AC2"))
	require.ErrorIs(t, err, gateway.ErrOtherAccount)

	for _, malformed := range []string{"From=%2B12025550142", "MessageSid=" + sid, replied + "&MessageStatus=delivered"} {
		_, err := client.ReadReply(postedReply(malformed))
		require.Error(t, err, malformed)
		require.NotErrorIs(t, err, gateway.ErrBadSignature, malformed)
	}
}

func TestReplyPageKeepsToItsSender(t *testing.T) {
	t.Parallel()
	sim, baseURL := simtest.Start(t, simulator.Options{})
	for _, in := range []simulator.Inbound{
		{Body: "too old", To: simulator.From, At: time.Now().Add(-time.Hour)},
		{Body: "number", To: simulator.From},
		{Body: "service", To: simulator.Sender(2), Service: simulator.MessagingServiceSID},
		{Body: "another service", To: simulator.OtherFrom, Service: "MG" + strings.Repeat("9", 32)},
	} {
		in.From = message.To
		_, err := sim.Reply(in)
		require.NoError(t, err)
	}
	for sender, want := range map[gateway.Sender][]string{
		{From: simulator.From}:                                 {"number"},
		{From: "(500) 555-0006"}:                               {"number"},
		{From: "Shop"}:                                         nil,
		{Service: simulator.MessagingServiceSID}:               {"service", "number"},
		{From: "Shop", Service: simulator.MessagingServiceSID}: {"service", "number"},
	} {
		replies, next, err := newClient(t, twilio.Config{
			AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, BaseURL: baseURL, From: sender.From, MessagingServiceSID: sender.Service,
		}).ReplyPage(t.Context(), time.Now().Add(-10*time.Minute), "")
		require.NoError(t, err)
		require.Empty(t, next)
		var texts []string
		for _, reply := range replies {
			texts = append(texts, reply.Text)
		}
		require.Equal(t, want, texts, sender)
	}
}

func TestAnAutomaticAnswerIsNoMatch(t *testing.T) {
	t.Parallel()
	client, _ := serve(t, page("", strings.Replace(row(sid, message.Text, 0), "outbound-api", "outbound-reply", 1)))
	_, err := client.Lookup(t.Context(), query())
	require.ErrorIs(t, err, gateway.ErrNotFound)
}
