package bird_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/notice"
)

const (
	apiKey = "bk_eu1_testtoken"
	// tagValue is the SHA-256 of the message's key. Bird stores it, so it may never change.
	tagValue = "13681b7ec9a9fef47ba2aee69a620cfaa531836f378788e0d430a6fcb13a300e"
)

var message = gateway.Message{Key: gateway.Key("shipped-1042-1"), To: "+12025550142", Text: "Your order 1042 has shipped."}

func serve(t *testing.T, answers ...http.HandlerFunc) (*bird.Client, *canned.Server) {
	t.Helper()
	server := canned.Serve(t, answers...)
	client, err := bird.New(bird.Config{APIKey: apiKey + "\n", From: " +1 202 555 0100", BaseURL: server.URL + "/"})
	require.NoError(t, err)
	return client, server
}

func refuse(status int, code, name string, headers ...string) http.HandlerFunc {
	return canned.Answer(status, fmt.Sprintf(`{"error": {"code": %q, "name": %q, "message": "No: %s"}}`, code, name, message.To), headers...)
}

func TestNewNamesEveryMistake(t *testing.T) {
	t.Parallel()
	_, err := bird.New(bird.Config{APIKey: "hunter2", BaseURL: "bird.example"})
	for _, mistake := range []string{"API key", "From", "base URL"} {
		require.ErrorContains(t, err, mistake)
	}
	require.NotContains(t, err.Error(), "hunter2")

	// The region becomes part of a host name.
	_, err = bird.New(bird.Config{APIKey: "bk_shop.example/_token", From: "Shop"})
	require.ErrorContains(t, err, "API key")
}

func TestAccountFollowsTheKeyWithoutShowingIt(t *testing.T) {
	t.Parallel()
	contract := func(key string) gateway.Contract {
		client, err := bird.New(bird.Config{APIKey: key, From: "Shop"})
		require.NoError(t, err)
		return client.Contract()
	}
	require.Equal(t, gateway.Contract{
		Name: "bird", Account: "eu1-54091eb701f0", KeyLifetime: 150 * time.Minute, Sender: gateway.Sender{From: "Shop"},
	}, contract(apiKey))
	require.NotEqual(t, contract(apiKey).Account, contract(apiKey+"2").Account)
}

func TestRepeatIsTheSameBytes(t *testing.T) {
	t.Parallel()
	accepted := canned.Answer(202, `{"id": "sms_1", "status": "accepted", "last_error": null}`)
	client, server := serve(t, accepted, page("null"), accepted)
	for i, doubt := range []*gateway.Doubt{nil, {Query: query, Repost: true}} {
		m := message
		m.ValidFor = time.Hour >> i
		receipt, err := client.SendOnce(t.Context(), m, doubt)
		require.NoError(t, err)
		require.Equal(t, gateway.Receipt{MessageID: "sms_1", State: notice.Accepted}, receipt)

		request := server.Requests()[2*i]
		require.Equal(t, "/v1/sms/messages", request.URL.String())
		require.Equal(t, "Bearer "+apiKey, request.Header.Get("Authorization"))
		require.Equal(t, message.Key, request.Header.Get("Idempotency-Key"))
		// A new version must repeat an old one's posts, so the order and spacing count.
		require.Equal(t, `{"to":"+12025550142","from":"+12025550100","text":"Your order 1042 has shipped.",`+
			`"category":"transactional","tags":[{"name":"sendonce","value":"`+tagValue+`"}]}`, request.Body)
	}
}

func TestAnswersAreClassified(t *testing.T) {
	t.Parallel()
	var (
		silent    = gateway.Error{Class: gateway.Unknown}
		unknown   = gateway.Error{Class: gateway.Unknown, Fault: gateway.FaultGateway}
		void      = gateway.Error{Class: gateway.Unknown, Fault: gateway.FaultGateway, KeyVoid: true}
		held      = gateway.Error{Class: gateway.Held, Fault: gateway.FaultSender}
		heldAlone = gateway.Error{Class: gateway.Held, Fault: gateway.FaultSender, OneMessage: true}
		throttled = gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, RetryAfter: 7 * time.Second}
		rejected  = gateway.Error{Class: gateway.Rejected, Fault: gateway.FaultRecipient}
		optedOut  = gateway.Error{Class: gateway.Rejected, Fault: gateway.FaultRecipient, OptedOut: true}
		replay    = []string{"Idempotency-Replay", "true"}
	)
	const code = "E00001"
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		want   gateway.Error
		code   string
	}{
		"500":                 {refuse(500, code, "SMSNoEligibleSender"), void, code},
		"HTML 502":            {canned.Answer(502, "<html>"), void, ""},
		"cut 503":             {canned.Cut(503, "{"), void, ""},
		"307":                 {canned.Answer(307, "", "Location", "/again"), void, ""},
		"key reused":          {refuse(409, "E01005", "idempotency_key_reuse"), void, "E01005"},
		"499":                 {refuse(499, "E01036", ""), void, "E01036"},
		"bare 499":            {canned.Answer(499, ""), void, ""},
		"replayed 408":        {refuse(408, code, "", replay...), void, code},
		"country by its code": {refuse(422, "E12020", "Renamed"), heldAlone, "E12020"},
		"country by its name": {refuse(422, code, "SMSDestinationNotEnabled"), heldAlone, code},
		"still running":       {refuse(409, "E01004", "request_in_progress"), unknown, "E01004"},
		"another conflict":    {refuse(409, code, "sender_conflict"), unknown, code},
		"HTML 403":            {canned.Answer(403, "<html>"), unknown, ""},
		"number as code":      {refuse(422, message.To, ""), unknown, ""},
		"202 {}":              {canned.Answer(202, "{}"), silent, ""},
		"cut 202":             {canned.Cut(202, `{"id": "`), silent, ""},
		"dropped":             {canned.Drop, silent, ""},
		"401":                 {refuse(401, code, ""), held, code},
		"402":                 {refuse(402, code, ""), held, code},
		"403":                 {refuse(403, code, ""), held, code},
		"421":                 {refuse(421, code, ""), held, code},
		"429":                 {refuse(429, code, "", "Retry-After", "7"), throttled, code},
		"replayed 402":        {refuse(402, code, "", replay...), heldAlone, code},
		"no eligible sender":  {refuse(422, code, "SMSNoEligibleSender"), heldAlone, code},
		"sender's category":   {refuse(422, code, "SenderCategoryNotPermitted"), heldAlone, code},
		"invalid from":        {canned.Answer(422, `{"error": {"code": "E00001", "name": "ValidationFailed", "param": "from"}}`), heldAlone, code},
		"replayed sender":     {refuse(422, code, "SMSNoEligibleSender", replay...), heldAlone, code},
		"unsupported":         {refuse(422, code, "SMSUnsupportedFeature"), held, code},
		"400":                 {refuse(400, code, ""), rejected, code},
		"422":                 {refuse(422, "E12001", "invalid "+message.To), rejected, "E12001"},
		"replayed 422":        {refuse(422, "E12001", "SMSInvalidRecipient", replay...), rejected, "E12001"},
		"opted out":           {refuse(422, code, "recipient_opted_out"), optedOut, code},
	} {
		client, server := serve(t, page("null"), test.answer)
		_, err := client.SendOnce(t.Context(), message, &gateway.Doubt{Query: query, Repost: true})
		require.Error(t, err, name)
		require.NotContains(t, err.Error(), "2025550142", name)
		test.want.Detail = err.Error()
		if test.code != "" {
			test.want.Code = "bird:" + test.code
		}
		require.Equal(t, &test.want, gateway.Classify(err), name)
		require.Len(t, server.Requests(), 2, name)
	}
}

func TestReusedKeyIsHeldOnlyIfTheLogShowsNoMessage(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		log  http.HandlerFunc
		want gateway.Class
	}{
		"no message": {page("null"), gateway.Held},
		"a message":  {page("null", row("sms_1", `"status": "sent"`)), gateway.Unknown},
		"unreadable": {refuse(500, "E00001", "internal"), gateway.Unknown},
	} {
		client, _ := serve(t, refuse(409, "E01005", "idempotency_key_reuse"), test.log)
		_, err := client.SendOnce(t.Context(), message, nil)
		require.Error(t, err, name)
		require.Equal(t, test.want, gateway.Classify(err).Class, name)
		require.Equal(t, test.want == gateway.Unknown, gateway.Classify(err).KeyVoid, name)
	}
}

func TestIdentifyAsksAgainOnlyAfterAPassingFailure(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		first     http.HandlerFunc
		workspace string
		requests  int
	}{
		"forbidden": {refuse(403, "E00001", "InsufficientScope"), "", 1},
		"no route":  {canned.Answer(404, "<html>"), "", 1},
		"throttled": {refuse(429, "E00001", ""), "ws_1", 2},
		"500":       {refuse(500, "E00001", ""), "ws_1", 2},
		"200 {}":    {canned.Answer(200, "{}"), "ws_1", 2},
	} {
		client, server := serve(t, test.first, canned.Answer(200, `{"id": "ws_1", "name": "Shop"}`))
		want := client.Contract()
		require.Error(t, client.Identify(t.Context()), name)
		require.Equal(t, want, client.Contract(), name)
		for range 3 {
			require.Equal(t, test.workspace == "", client.Identify(t.Context()) != nil, name)
		}
		want.Workspace = test.workspace
		require.Equal(t, want, client.Contract(), name)
		require.Len(t, server.Requests(), test.requests, name)
	}
}
