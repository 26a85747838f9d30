package twilio_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twilio/twilio-go/client"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/notice"
)

const (
	publicURL = "https://shop.example/texts"
	delivered = "MessageSid=" + sid + "&MessageStatus=delivered"
)

var keyQuery = "key=" + message.Key

// sign follows Twilio's description of the scheme, over the first of each field's values.
func sign(token, base, query, body string) string {
	return signURL(token, base+"/twilio/status?"+query, body)
}

func signURL(token, address, body string) string {
	form, _ := url.ParseQuery(body)
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		mac.Write([]byte(name + form.Get(name)))
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// callback arrives as from a proxy: over plain http, at another host, without the prefix.
func callback(query, body, signature string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8080/twilio/status", strings.NewReader(body))
	request.URL.RawQuery = query
	request.Header.Set("X-Twilio-Signature", signature)
	return request
}

func signed(query, body string) *http.Request {
	return callback(query, body, sign(authToken, publicURL, query, body))
}

func listener(t testing.TB) *twilio.Client {
	config := settings("")
	config.APIKey, config.APISecret, config.PublicURL = "SK1", "secret", publicURL+"/"
	return newClient(t, config)
}

func TestCallbackStatuses(t *testing.T) {
	t.Parallel()
	require.Equal(t, "/twilio/status", listener(t).CallbackPath())
	for fields, want := range map[string]gateway.Receipt{
		"queued":                             {State: notice.Accepted},
		"sent&ErrorCode=30003":               {State: notice.Accepted},
		"invented&NewField=a+b%26":           {State: notice.Accepted},
		"delivered&AccountSid=" + accountSID: {State: notice.Delivered},
		"read":                               {State: notice.Delivered},
	} {
		key, receipt, err := listener(t).ReadCallback(signed(keyQuery, "MessageSid="+sid+"&MessageStatus="+fields))
		require.NoError(t, err, fields)
		require.Equal(t, message.Key, key)
		want.MessageID = sid
		require.Equal(t, want, receipt, fields)
	}
}

func TestFailedCallbacks(t *testing.T) {
	t.Parallel()
	client := listener(t)
	for fields, want := range map[string]struct {
		fault        gateway.Fault
		code, detail string
	}{
		"undelivered&ErrorCode=30003":  {gateway.FaultRecipient, "30003", "the phone is off or out of reach (Twilio 30003)"},
		"failed&ErrorCode=21610":       {gateway.FaultRecipient, "21610", "the recipient replied STOP (Twilio 21610)"},
		"failed&ErrorCode=21408":       {gateway.FaultRecipient, "21408", "region"},
		"failed&ErrorCode=30001":       {gateway.FaultRate, "30001", "Twilio dropped it"},
		"failed&ErrorCode=21611":       {gateway.FaultRate, "21611", "queue is full"},
		"failed&ErrorCode=30036":       {gateway.FaultValidity, "30036", "Twilio dropped it"},
		"failed&ErrorCode=30047":       {gateway.FaultValidity, "30047", "could not reschedule"},
		"failed&ErrorCode=30610":       {gateway.FaultGateway, "30610", "quiet hours"},
		"failed&ErrorCode=63014":       {gateway.FaultRecipient, "63014", "blocked the sender"},
		"failed&ErrorCode=30002":       {gateway.FaultSender, "30002", "suspended"},
		"undelivered&ErrorCode=30034":  {gateway.FaultSender, "30034", "not registered"},
		"failed&ErrorCode=21704":       {gateway.FaultSender, "21704", "no senders"},
		"failed&ErrorCode=21703":       {gateway.FaultGateway, "21703", "no sender in the messaging service"},
		"undelivered&ErrorCode=30022":  {gateway.FaultCarrier, "30022", "rate"},
		"failed&ErrorCode=30410":       {gateway.FaultGateway, "30410", "may have sent it"},
		"failed&ErrorCode=30999":       {gateway.FaultGateway, "30999", "Twilio could not deliver it (Twilio 30999)"},
		"undelivered":                  {gateway.FaultCarrier, "undelivered", "the carrier could not deliver it"},
		"failed&ErrorCode=12025550142": {gateway.FaultGateway, "failed", "Twilio could not deliver it"},
		"canceled&ErrorCode=30036":     {gateway.FaultGateway, "canceled", "it was canceled at Twilio"},
	} {
		_, receipt, err := client.ReadCallback(signed(keyQuery, "MessageSid="+sid+"&MessageStatus="+fields))
		require.NoError(t, err, fields)
		require.Contains(t, receipt.Detail, want.detail, fields)
		require.Equal(t, gateway.Receipt{
			MessageID: sid, State: notice.Undelivered, Detail: receipt.Detail,
			Code: "twilio:" + want.code, Fault: want.fault, OptedOut: want.code == "21610" || want.code == "63014",
		}, receipt, fields)
	}
}

func TestCallbackWithWrongSignature(t *testing.T) {
	t.Parallel()
	good := sign(authToken, publicURL, keyQuery, delivered)
	for name, request := range map[string]*http.Request{
		"unsigned":              callback(keyQuery, delivered, ""),
		"altered body":          callback(keyQuery, delivered+"&ErrorCode=30003", good),
		"altered key":           callback("key="+gateway.Key("other"), delivered, good),
		"repeated field":        callback(keyQuery, delivered+"&MessageStatus=failed", good),
		"not a form":            callback(keyQuery, delivered+"&%zz", good),
		"signed by API secret":  callback(keyQuery, delivered, sign("secret", publicURL, keyQuery, delivered)),
		"signed for inner host": callback(keyQuery, delivered, sign(authToken, "http://127.0.0.1:8080", keyQuery, delivered)),
		"another account":       signed(keyQuery, delivered+"&AccountSid=AC2"),
	} {
		_, _, err := listener(t).ReadCallback(request)
		require.ErrorIs(t, err, gateway.ErrBadSignature, name)
	}
}

func TestASignatureHoldsWhereTwilioGoSaysSo(t *testing.T) {
	t.Parallel()
	reference, form := client.NewRequestValidator(authToken), map[string]string{"MessageSid": sid, "MessageStatus": "delivered"}
	bases := []string{"https://shop.example/sms", "https://shop.example:443/sms", "https://shop.example:8443/sms", "http://shop.example/sms", "http://shop.example:80/sms"}
	held := 0
	for _, public := range bases {
		config := settings("")
		config.PublicURL = public
		for _, base := range bases {
			signature := sign(authToken, base, keyQuery, delivered)
			_, _, err := newClient(t, config).ReadCallback(callback(keyQuery, delivered, signature))
			require.Equal(t, reference.Validate(public+"/twilio/status?"+keyQuery, form, signature), err == nil, "%s signed as %s", public, base)
			if err == nil {
				held++
			}
		}
	}
	require.Equal(t, 2*len(bases), held)
}

func TestMalformedCallback(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]*http.Request{
		"no key":       signed("a=1", delivered),
		"two keys":     signed(keyQuery+"&"+keyQuery, delivered),
		"no sid":       signed(keyQuery, "MessageStatus=sent"),
		"NUL in a sid": signed(keyQuery, "MessageSid=SM%00&MessageStatus=sent"),
		"no status":    signed(keyQuery, "MessageSid="+sid),
		"too long":     signed(keyQuery, delivered+"&Pad="+strings.Repeat("x", 64<<10)),
	} {
		_, _, err := listener(t).ReadCallback(request)
		require.Error(t, err, name)
		require.NotErrorIs(t, err, gateway.ErrBadSignature, name)
	}
}

func TestCallbacksNeedPublicURLAndAuthToken(t *testing.T) {
	t.Parallel()
	noToken := twilio.Config{AccountSID: accountSID, APIKey: "SK1", APISecret: "secret", From: "Shop", PublicURL: publicURL}
	for _, config := range []twilio.Config{noToken, settings("")} {
		form, _ := posted(t, config, message)
		require.NotContains(t, form, "StatusCallback")
		signature := sign(config.AuthToken, config.PublicURL, keyQuery, delivered)
		_, _, err := newClient(t, config).ReadCallback(callback(keyQuery, delivered, signature))
		require.ErrorIs(t, err, gateway.ErrBadSignature)
	}
}

func FuzzReadCallback(f *testing.F) {
	f.Add(keyQuery, delivered)
	f.Add(keyQuery, "MessageSid="+sid+"&MessageStatus=failed&ErrorCode=30003&AccountSid="+accountSID)
	f.Add("key=%00&key", "a=%zz;b&a")
	client := listener(f)
	f.Fuzz(func(t *testing.T, query, body string) {
		_, _, err := client.ReadCallback(callback(query, body, sign("another", publicURL, query, body)))
		require.Error(t, err)
		require.True(t, errors.Is(err, gateway.ErrBadSignature) || len(body) > 64<<10)

		key, receipt, err := client.ReadCallback(signed(query, body))
		if err != nil {
			require.Zero(t, key)
			require.Zero(t, receipt)
			require.NotRegexp(t, `[0-9]{7}`, err.Error())
			return
		}
		require.Regexp(t, `^[A-Za-z0-9_-]+$`, key)
		require.Regexp(t, `^[A-Za-z0-9]+$`, receipt.MessageID)
		require.Contains(t, []notice.State{notice.Accepted, notice.Delivered, notice.Undelivered}, receipt.State)
		require.Equal(t, receipt.State == notice.Undelivered, receipt.Detail != "")
		require.NotRegexp(t, `[0-9]{7}`, receipt.Detail+" "+receipt.Code)
	})
}
