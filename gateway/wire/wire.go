// Package wire is an HTTP client for adapters. Go's own client can post twice and report
// no error. This one posts at most once, and a call that gets no answer says whether its
// request could have left: the error is a *gateway.Error of class Held if no connection
// was obtained, and else of class Unknown. Errors never quote the request or the answer.
package wire

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

const (
	// maxIdle keeps a connection for each of 1,000 sends in flight, and some for lookups.
	maxIdle = 1100
	// idleTimeout is short because a post on a connection that the server has just
	// closed is in doubt for nothing.
	idleTimeout = 4 * time.Second
	// connectTimeout ends a dial, which Go lets run on after its request is aborted.
	connectTimeout = 10 * time.Second
	// maxBody holds a page of 1,000 of the longest texts, with every character escaped.
	maxBody = 32 << 20
	// maxRetryAfter keeps one wild header from parking a notice until it expires.
	maxRetryAfter = time.Hour
)

// Client reaches one provider. It is safe for concurrent use. Make one and keep it, as it pools connections.
type Client struct {
	provider  string
	baseURL   string
	transport *http.Transport
}

// New returns a client whose errors name the provider. Paths are appended to the base URL.
func New(provider, baseURL string) *Client {
	// Go's HTTP/2 posts again by itself after some stream resets.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return &Client{provider: provider, baseURL: strings.TrimRight(baseURL, "/"), transport: &http.Transport{
		Protocols:           &http1,
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxIdle,
		IdleConnTimeout:     idleTimeout,
	}}
}

// Answer is what the provider said.
type Answer struct {
	Status int
	Header http.Header
	// Body is empty if it was cut short or too long. The status still counts:
	// a 5xx voids an idempotency key whether or not its body arrives.
	Body []byte
}

// Get reads path, which may have a query. Go may repeat it, so it must not create a message.
func (c *Client) Get(ctx context.Context, path string, header http.Header) (Answer, error) {
	return c.roundTrip(ctx, http.MethodGet, path, header, nil)
}

// Post sends the body at most once. Any answer, a 5xx or a redirect too, comes with a nil error.
func (c *Client) Post(ctx context.Context, path string, header http.Header, body []byte) (Answer, error) {
	return c.roundTrip(ctx, http.MethodPost, path, header, bytes.NewReader(body))
}

func (c *Client) roundTrip(ctx context.Context, method, path string, header http.Header, body io.Reader) (Answer, error) {
	// That GotConn never fired is the only proof that nothing left. WroteRequest
	// runs on another goroutine and can fire after the call has returned.
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(traced, method, c.baseURL+path, body)
	if err != nil {
		// The error would quote the URL, which may hold a phone number.
		return Answer{}, &gateway.Error{Class: gateway.Held, Detail: "could not build a request to " + c.provider}
	}
	if header != nil {
		request.Header = header
	}
	// If the body is empty or Go can rewind it, Go posts a request that has an
	// Idempotency-Key again when a pooled connection drops.
	request.GetBody = nil
	if request.Body == http.NoBody {
		request.Body = io.NopCloser(body)
	}

	// An http.Client would follow a 307 with a second post.
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Answer{}, c.unanswered(ctx, err, connected.Load())
	}
	defer func() { _ = response.Body.Close() }()

	answer := Answer{Status: response.StatusCode, Header: response.Header}
	if content, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1)); err == nil && len(content) <= maxBody {
		answer.Body = content
	}
	return answer, nil
}

// Succeeded reports whether the status is 2xx.
func (a Answer) Succeeded() bool { return a.Status/100 == 2 }

// Date is the provider's clock, or the zero time if it did not state one.
func (a Answer) Date() time.Time {
	date, _ := http.ParseTime(a.Header.Get("Date"))
	return date
}

// RetryAfter is how long the provider asked us to wait, at most an hour, or zero.
func (a Answer) RetryAfter() time.Duration {
	value := a.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter)
	}
	return 0
}
