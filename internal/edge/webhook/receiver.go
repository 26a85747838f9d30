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
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	postTimeout = 15 * time.Second
	// Only the status matters. A short reply is read so that its connection can be used again.
	maxReplyBytes = 64 << 10
)

type receiver struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

func newReceiver(url, secret string) (*receiver, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("SENDONCE_WEBHOOK_SECRET: %w", err)
	}
	return &receiver{url: url, signer: signer, client: &http.Client{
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
	signature, err := r.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("SENDONCE_WEBHOOK_URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "sendonce")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)

	reply, err := r.client.Do(request)
	if err != nil {
		return fmt.Errorf("the receiver gave no answer: %s", cause(err))
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes)
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d, and only 2xx counts", reply.StatusCode)
	}
	return nil
}

// cause never passes the client's own words on. They quote the URL, which may hold a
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
