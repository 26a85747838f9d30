package twilio

import (
	"errors"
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
)

// CallbackPath implements gateway.CallbackReader. A proxy must strip any path
// prefix of the public URL.
func (c *Client) CallbackPath() string { return callbackPath }

// statusCallback is the only place where Twilio lets our key travel with a message.
func (c *Client) statusCallback(key string) string {
	if c.publicURL == "" {
		return ""
	}
	return c.publicURL + callbackPath + "?key=" + url.QueryEscape(key) + callbackRetries
}

// ReadCallback implements gateway.CallbackReader.
func (c *Client) ReadCallback(request *http.Request) (key string, _ gateway.Receipt, _ error) {
	form, err := c.signedForm(request, callbackPath)
	if err != nil {
		return "", gateway.Receipt{}, err
	}
	keys := request.URL.Query()["key"]
	switch {
	case len(keys) != 1 || !adapter.IsToken(keys[0], "_-"):
		return "", gateway.Receipt{}, errors.New("the callback's URL must hold one key")
	case !isSID(form.Get("MessageSid")):
		return "", gateway.Receipt{}, errors.New("the callback has no readable MessageSid")
	case form.Get("MessageStatus") == "":
		return "", gateway.Receipt{}, errors.New("the callback has no MessageStatus")
	}
	// The status is worth having even if the code cannot be read.
	code, _ := strconv.Atoi(form.Get("ErrorCode"))
	read := receipt(form.Get("MessageSid"), form.Get("MessageStatus"), code)
	if read.OptedOut {
		read.To = plainNumber(form.Get("To"))
	}
	return keys[0], read, nil
}
