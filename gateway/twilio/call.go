package twilio

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twilio/twilio-go/client"
	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

// call carries one read by twilio-go's generated API. It stands in for that
// library's own client, which takes no context and no base URL, loses the HTTP
// status of an error, and leaves its body open.
type call struct {
	ctx    context.Context
	client *Client
	answer wire.Answer
	// failure is set when no answer came, or one other than 2xx.
	failure *gateway.Error
}

var _ client.BaseClient = (*call)(nil)

// api builds its handler by hand: the constructor lets TWILIO_EDGE and TWILIO_REGION change the host.
func (c *call) api() *openapi.ApiService {
	return openapi.NewApiService(&client.RequestHandler{Client: c})
}

func (c *call) SendRequest(_, rawURL string, query url.Values, _ map[string]any, _ ...byte) (*http.Response, error) {
	path := strings.TrimPrefix(rawURL, defaultBaseURL)
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	var err error
	c.answer, err = c.client.wire.Get(c.ctx, path, c.client.getHeader)
	if c.failure = failureOf(c.answer, err); c.failure != nil {
		return nil, c.failure
	}
	return &http.Response{StatusCode: c.answer.Status, Body: io.NopCloser(bytes.NewReader(c.answer.Body))}, nil
}

// failureOf is nil for a 2xx.
func failureOf(answer wire.Answer, err error) *gateway.Error {
	if err != nil || answer.Succeeded() {
		return gateway.Classify(err)
	}
	return refusal(answer)
}

func (c *call) AccountSid() string       { return c.client.accountSID }
func (c *call) SetTimeout(time.Duration) {}
func (c *call) SetOauth(client.OAuth)    {}
func (c *call) OAuth() client.OAuth      { return nil }

// failed explains a call that gave no usable result. twilio-go's own errors are
// dropped, because they can quote the answer.
func (c *call) failed() *gateway.Error {
	if c.failure != nil {
		return c.failure
	}
	return unreadable()
}
