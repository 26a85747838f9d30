package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sendonce/sendonce/internal/tracing"
)

const (
	postTimeout = 15 * time.Second
	// Only the status matters. A short reply is read so that its connection can be used again.
	maxReplyBytes = 64 << 10
	// overloadRest is for a receiver that says it is overloaded, and not for how long.
	overloadRest = time.Second
	// goneRest lasts until a replica that only polls has seen its queues paused.
	goneRest = 5 * time.Second
	// maxRest keeps one wrong Retry-After from stopping webhooks for good.
	maxRest = 24 * time.Hour
)

var errGone = errors.New("the receiver answered 410 Gone, so nothing more is posted until a replica starts or the queue is resumed")

type receiver struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client

	mu        sync.Mutex
	restUntil time.Time
}

func newReceiver(url string, secrets ...string) (*receiver, error) {
	signers := make([]*standardwebhooks.Webhook, len(secrets))
	for i, secret := range secrets {
		var err error
		if signers[i], err = standardwebhooks.NewWebhook(secret); err != nil {
			return nil, fmt.Errorf("SENDONCE_WEBHOOK_SECRET: %w", err)
		}
	}
	return &receiver{url: url, signers: signers, client: &http.Client{
		Timeout: postTimeout,
		// Following a redirect would turn the post into a GET, whose 200 would pass for delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxResponseHeaderBytes: maxReplyBytes,
			MaxIdleConnsPerHost: concurrency, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: postTimeout,
		},
	}}, nil
}

func (r *receiver) post(ctx context.Context, id string, body []byte) error {
	now := time.Now()
	signatures := make([]string, len(r.signers))
	for i, signer := range r.signers {
		var err error
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("SENDONCE_WEBHOOK_URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "sendonce")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	tracing.Inject(ctx, request.Header)

	reply, err := r.client.Do(request)
	if err != nil {
		return fmt.Errorf("the receiver gave no answer: %s", cause(err))
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes)
	switch status := reply.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusGone:
		r.restFor(goneRest)
		return errGone
	case status == http.StatusTooManyRequests, status == http.StatusBadGateway, status == http.StatusGatewayTimeout:
		r.restFor(overloadRest)
	}
	r.restFor(retryAfter(reply.Header.Get("Retry-After"), time.Now()))
	return fmt.Errorf("the receiver answered %d, and only 2xx counts", reply.StatusCode)
}

// rest is how much longer the receiver has asked to be left alone. That holds for every event.
func (r *receiver) rest() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(time.Until(r.restUntil), 0)
}

func (r *receiver) restFor(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if until := time.Now().Add(d); until.After(r.restUntil) {
		r.restUntil = until
	}
}

// retryAfter reads seconds or a date. Anything else is no wait.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRest)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRest)
	}
	return 0
}

// cause describes a failed request without the HTTP client's message. That quotes the URL, which may hold a
// secret, and a job's errors are shown in River UI.
func cause(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name did not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate could not be verified"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "it timed out"
	}
	return "the connection broke, or it does not speak HTTP"
}
