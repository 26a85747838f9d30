package twilio

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

const (
	callbackPath = "/twilio/status"
	// callbackRetries asks Twilio to try three more times after a failure to connect,
	// a timeout or a 5xx. Twilio neither sends nor signs the fragment.
	callbackRetries = "#rc=3&rp=ct,rt,5xx"
	// maxCallback is many times the size of a real callback.
	maxCallback = 64 << 10
)

// CallbackPath implements gateway.CallbackReader. A proxy must strip any path
// prefix of the public URL.
func (c *Client) CallbackPath() string { return callbackPath }

// statusCallback is the only place where Twilio lets our key travel with a message.
func (c *Client) statusCallback(key string) string {
	if c.callbackURL == "" {
		return ""
	}
	return c.callbackURL + "?key=" + url.QueryEscape(key) + callbackRetries
}

// ReadCallback implements gateway.CallbackReader.
func (c *Client) ReadCallback(request *http.Request) (key string, _ gateway.Receipt, _ error) {
	form, err := c.signedForm(request)
	if err != nil {
		return "", gateway.Receipt{}, err
	}
	keys := request.URL.Query()["key"]
	switch {
	case len(keys) != 1 || !adapter.IsToken(keys[0], "_-"):
		return "", gateway.Receipt{}, errors.New("the callback's URL must hold one key")
	case !isSID(form["MessageSid"]):
		return "", gateway.Receipt{}, errors.New("the callback has no readable MessageSid")
	case form["MessageStatus"] == "":
		return "", gateway.Receipt{}, errors.New("the callback has no MessageStatus")
	}
	// The status is worth having even if the code cannot be read.
	code, _ := strconv.Atoi(form["ErrorCode"])
	return keys[0], receipt(form["MessageSid"], form["MessageStatus"], code), nil
}

// signedForm returns the callback's fields if Twilio signed them for this account.
func (c *Client) signedForm(request *http.Request) (map[string]string, error) {
	signature := request.Header.Get("X-Twilio-Signature")
	if signature == "" || request.Body == nil {
		return nil, gateway.ErrBadSignature
	}
	body, err := io.ReadAll(io.LimitReader(request.Body, maxCallback+1))
	if err != nil || len(body) > maxCallback {
		return nil, errors.New("the callback's body is cut short or over 64 KiB")
	}
	values, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, fmt.Errorf("%w: the body is not a form", gateway.ErrBadSignature)
	}
	form := make(map[string]string, len(values))
	for name, repeats := range values {
		// The validator signs one value for each name, so a second would go unchecked.
		if len(repeats) != 1 {
			return nil, fmt.Errorf("%w: a field is repeated", gateway.ErrBadSignature)
		}
		form[name] = repeats[0]
	}
	if sid, present := form["AccountSid"]; present && sid != c.accountSID {
		return nil, gateway.ErrOtherAccount
	}
	if c.callbackURL == "" {
		return nil, fmt.Errorf("%w: callbacks need a public URL and an auth token", gateway.ErrBadSignature)
	}
	// Twilio signed the public URL. Behind a proxy the request's own differs from it.
	signedURL := c.callbackURL
	if request.URL.RawQuery != "" {
		signedURL += "?" + request.URL.RawQuery
	}
	if !c.validator.Validate(signedURL, form, signature) {
		return nil, gateway.ErrBadSignature
	}
	return form, nil
}
