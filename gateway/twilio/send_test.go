package twilio_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/notice"
)

func posted(t *testing.T, config twilio.Config, message gateway.Message) (url.Values, http.Header) {
	t.Helper()
	server := canned.Serve(t, canned.Answer(201, created))
	config.BaseURL = server.URL
	receipt, err := newClient(t, config).SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	require.Equal(t, gateway.Receipt{MessageID: sid, State: notice.Accepted}, receipt)
	form, err := url.ParseQuery(server.Requests()[0].Body)
	require.NoError(t, err)
	return form, server.Requests()[0].Header
}

func failure(t *testing.T, answer http.HandlerFunc) *gateway.Error {
	t.Helper()
	client, server := serve(t, answer)
	_, err := client.SendOnce(t.Context(), message, nil)
	require.Error(t, err)
	require.NotContains(t, err.Error(), "2025550142")
	require.Len(t, server.Requests(), 1)
	return gateway.Classify(err)
}

func TestPost(t *testing.T) {
	t.Parallel()
	form, header := posted(t, settings(""), message)
	require.Equal(t, url.Values{"To": {message.To}, "Body": {message.Text}, "From": {"+12025550100"}}, form)
	user, password, _ := (&http.Request{Header: header}).BasicAuth()
	require.Equal(t, accountSID+":"+authToken, user+":"+password)
	require.NotContains(t, header, "Idempotency-Key")

	form, header = posted(t, twilio.Config{
		AccountSID: accountSID, AuthToken: authToken, APIKey: "SK1", APISecret: "secret",
		MessagingServiceSID: "MG1", PublicURL: "https://shop.example/texts/",
	}, message)
	require.Equal(t, url.Values{
		"To": {message.To}, "Body": {message.Text}, "MessagingServiceSid": {"MG1"},
		"StatusCallback": {"https://shop.example/texts/twilio/status?key=" + message.Key + "#rc=3&rp=ct,rt,5xx"},
	}, form)
	user, password, _ = (&http.Request{Header: header}).BasicAuth()
	require.Equal(t, "SK1:secret", user+":"+password)
}

func TestValidityPeriod(t *testing.T) {
	t.Parallel()
	for validFor, want := range map[time.Duration][]string{
		0: nil, -time.Second: {"1"}, time.Millisecond: {"1"}, 2999 * time.Millisecond: {"2"}, time.Minute: {"60"},
		10 * time.Hour: {"36000"}, 48 * time.Hour: {"36000"},
	} {
		m := message
		m.ValidFor = validFor
		form, _ := posted(t, settings(""), m)
		require.Equal(t, want, form["ValidityPeriod"], validFor)
	}
}

func TestCodesAreClassified(t *testing.T) {
	t.Parallel()
	for want, codes := range map[gateway.Error][]int{
		{Class: gateway.Held, Fault: gateway.FaultRate}:    {20429, 21611, 30001},
		{Class: gateway.Held, Fault: gateway.FaultGateway}: {21730},
		{Class: gateway.Held, Fault: gateway.FaultSender}: {
			10001, 10002, 20003, 20005, 20404, 21212, 21267, 21601, 21603, 21607, 21609, 21616, 21660, 21661, 21663,
			21701, 21702, 21704, 21705, 21711, 30002, 30034, 30037, 63038, 90010, 572006,
		},
		{Class: gateway.Held, Fault: gateway.FaultSender, OneMessage: true}:      {21401, 21606, 21657, 21659, 21662, 21703, 572002},
		{Class: gateway.Rejected, Fault: gateway.FaultRecipient}:                 {21211, 21266, 21408, 21602, 21604, 21608, 21612, 21614, 21617, 572005, 21999},
		{Class: gateway.Rejected, Fault: gateway.FaultRecipient, OptedOut: true}: {21610, 63014},
		{Class: gateway.Held, Fault: gateway.FaultGateway, OneMessage: true}:     {30047, 30610, 30615},
	} {
		for _, code := range codes {
			got := failure(t, refuse(400, code))
			want.Code, want.Detail = fmt.Sprintf("twilio:%d", code), got.Detail
			require.Equal(t, &want, got)
			require.Contains(t, got.Detail, fmt.Sprintf("(Twilio %d)", code))
		}
	}
	for status, fault := range map[int]gateway.Fault{401: gateway.FaultSender, 403: gateway.FaultSender, 404: gateway.FaultSender, 429: gateway.FaultRate} {
		got := failure(t, refuse(status, 20999))
		require.Equal(t, &gateway.Error{Class: gateway.Held, Fault: fault, Code: "twilio:20999", Detail: got.Detail}, got)
	}
	require.Equal(t, gateway.FaultSender, failure(t, refuse(429, 63038)).Fault, "a daily limit is no speed limit")
	require.Equal(t, &gateway.Error{
		Class: gateway.Held, Fault: gateway.FaultRate, Code: "twilio:20429", Detail: "too many requests (Twilio 20429)", RetryAfter: 7 * time.Second,
	}, failure(t, refuse(429, 20429, "Retry-After", "7")))
}

func TestAnswersThatProveNothing(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"500 with a rejecting code": refuse(500, 21211),
		"503 with a holding code":   refuse(503, 20429),
		"HTML 502":                  canned.Answer(502, "<html>"+message.To),
		"HTML 400":                  canned.Answer(400, "<html>"),
		"HTML 429":                  canned.Answer(429, "<html>"),
		"400 without a code":        canned.Answer(400, "{}"),
		"400 with a number as code": refuse(400, 2025550142),
		"408":                       refuse(408, 20999),
		"307 with a sid":            canned.Answer(307, created, "Location", "/again"),
		"200 {}":                    canned.Answer(200, "{}"),
		"201 null":                  canned.Answer(201, "null"),
		"201 with an empty sid":     canned.Answer(201, `{"sid": ""}`),
		"cut 201":                   canned.Cut(201, `{"sid": "SM`),
		"dropped":                   canned.Drop,
	} {
		require.Equal(t, gateway.Unknown, failure(t, answer).Class, name)
	}
}

func TestMessageThatFailedAtOnceIsAReceipt(t *testing.T) {
	t.Parallel()
	client, _ := serve(t, canned.Answer(201, `{"sid": "`+sid+`", "status": "failed", "error_code": 30006, "error_message": "`+message.To+`"}`))
	receipt, err := client.SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	require.Equal(t, gateway.Receipt{
		MessageID: sid, State: notice.Undelivered, Detail: "the number is a landline, or its carrier is unreachable (Twilio 30006)",
		Code: "twilio:30006", Fault: gateway.FaultRecipient,
	}, receipt)
}

// BenchmarkSendOnce includes the loopback server's share.
func BenchmarkSendOnce(b *testing.B) {
	server := httptest.NewServer(canned.Answer(201, created))
	defer server.Close()
	config := settings(server.URL)
	config.PublicURL = "https://shop.example"
	client := newClient(b, config)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.SendOnce(b.Context(), message, nil); err != nil {
			b.Fatal(err)
		}
	}
}
