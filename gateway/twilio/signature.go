package twilio

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/sendonce/sendonce/gateway"
)

// maxCallback is many times the size of a real callback, and holds the longest reply with every character escaped.
const maxCallback = 64 << 10

// signedForm returns the fields of a request to that path, if Twilio signed them for this account.
func (c *Client) signedForm(request *http.Request, path string) (map[string]string, error) {
	signature := request.Header.Get("X-Twilio-Signature")
	if signature == "" {
		return nil, gateway.ErrBadSignature
	}
	form, err := readForm(request)
	if err != nil {
		return nil, err
	}
	if sid, present := form["AccountSid"]; present && sid != c.accountSID {
		return nil, gateway.ErrOtherAccount
	}
	if c.publicURL == "" {
		return nil, fmt.Errorf("%w: callbacks need a public URL and an auth token", gateway.ErrBadSignature)
	}
	// Twilio signed the public URL. Behind a proxy the request's own differs from it.
	signedURL, signedFields := c.publicURL+path, form
	if request.URL.RawQuery != "" {
		signedURL += "?" + request.URL.RawQuery
	}
	if request.Method == http.MethodGet {
		signedFields = nil // They are in the URL.
	}
	if !c.validator.Validate(signedURL, signedFields, signature) {
		return nil, gateway.ErrBadSignature
	}
	return form, nil
}

// readForm takes the fields from the query of a GET, and else from the body.
func readForm(request *http.Request) (map[string]string, error) {
	encoded := request.URL.RawQuery
	if request.Method != http.MethodGet {
		if request.Body == nil {
			return nil, gateway.ErrBadSignature
		}
		body, err := io.ReadAll(io.LimitReader(request.Body, maxCallback+1))
		if err != nil || len(body) > maxCallback {
			return nil, errors.New("the callback's body is cut short or over 64 KiB")
		}
		encoded = string(body)
	}
	values, err := url.ParseQuery(encoded)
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
	return form, nil
}
