package wire

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
)

func post(ctx context.Context, c *Client) (Answer, error) {
	return c.Post(ctx, "/?To=%2B12025550142", http.Header{"Idempotency-Key": {"k"}}, []byte("text"))
}

func requireFailure(t *testing.T, err error, class gateway.Class, detail string) {
	t.Helper()
	require.Equal(t, &gateway.Error{Class: class, Detail: detail}, gateway.Classify(err))
}

func TestDroppedPooledConnectionIsNotPostedAgain(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"text", ""} {
		server := canned.Serve(t, canned.Answer(200, "{}"), canned.Drop, canned.Answer(200, "{}"))
		c := New("Acme", server.URL+"/")
		_, err := c.Get(t.Context(), "/messages", nil)
		require.NoError(t, err)
		_, err = c.Post(t.Context(), "/messages", http.Header{"Idempotency-Key": {"k"}}, []byte(body))
		requireFailure(t, err, gateway.Unknown, "no answer from Acme: the connection broke")
		require.Len(t, server.Requests(), 2)
		require.Equal(t, "/messages", server.Requests()[1].URL.Path)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	server := canned.Serve(t, canned.Answer(307, "", "Location", "/again"), canned.Answer(200, "{}"))
	answer, err := post(t.Context(), New("Acme", server.URL))
	require.NoError(t, err)
	require.Equal(t, 307, answer.Status)
	require.Len(t, server.Requests(), 1)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Proto)
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)

	t.Run("a failed handshake sent nothing", func(t *testing.T) {
		_, err := post(t.Context(), New("Acme", server.URL))
		requireFailure(t, err, gateway.Held, "could not connect to Acme: its TLS certificate is not trusted")
	})
	t.Run("HTTP/2 is declined", func(t *testing.T) {
		c := New("Acme", server.URL)
		c.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
		answer, err := post(t.Context(), c)
		require.NoError(t, err)
		require.Equal(t, "HTTP/1.1", string(answer.Body))
	})
}

func TestOnlyNoConnectionProvesUnsent(t *testing.T) {
	t.Parallel()
	t.Run("refused", func(t *testing.T) {
		_, err := post(t.Context(), New("Acme", canned.RefusingURL(t)))
		requireFailure(t, err, gateway.Held, "could not connect to Acme: the connection was refused")
	})
	t.Run("no such name", func(t *testing.T) {
		c := New("Acme", "http://127.0.0.1")
		c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.DNSError{IsNotFound: true}
		}
		_, err := post(t.Context(), c)
		requireFailure(t, err, gateway.Held, "could not connect to Acme: its name did not resolve")
	})
	t.Run("deadline while dialing", func(t *testing.T) {
		c := New("Acme", "http://127.0.0.1")
		c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			<-t.Context().Done()
			return nil, net.ErrClosed
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err := post(ctx, c)
		requireFailure(t, err, gateway.Held, "could not connect to Acme: the request timed out")
	})
	t.Run("connected but nothing written", func(t *testing.T) {
		c := New("Acme", "http://127.0.0.1")
		c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			return ours, theirs.Close()
		}
		_, err := post(t.Context(), c)
		requireFailure(t, err, gateway.Unknown, "no answer from Acme: the connection broke")
	})
	t.Run("canceled while waiting", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		server := canned.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		_, err := post(ctx, New("Acme", server.URL))
		requireFailure(t, err, gateway.Unknown, "no answer from Acme: the request was canceled")
	})
}

func TestUnusableBodyKeepsItsStatus(t *testing.T) {
	t.Parallel()
	for _, bad := range []http.HandlerFunc{canned.Cut(503, "{}"), canned.Answer(503, strings.Repeat(" ", maxBody+1))} {
		answer, err := post(t.Context(), New("Acme", canned.Serve(t, bad).URL))
		require.NoError(t, err)
		require.Equal(t, 503, answer.Status)
		require.Empty(t, answer.Body)
	}
}

func TestThousandConnectionsAreKept(t *testing.T) {
	t.Parallel()
	const inFlight = 1000
	var arrivals sync.WaitGroup
	server := canned.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		arrivals.Done()
		arrivals.Wait()
		canned.Answer(429, "an error's body must be drained too")(w, r)
	})
	c := New("Acme", server.URL)
	require.LessOrEqual(t, c.transport.IdleConnTimeout, 5*time.Second)
	c.transport.IdleConnTimeout = time.Hour // A loaded machine may pause between the waves.
	var dials atomic.Int32
	c.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.Add(1)
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	for range 2 {
		arrivals.Add(inFlight)
		var wave errgroup.Group
		for range inFlight {
			wave.Go(func() error {
				_, err := post(t.Context(), c)
				return err
			})
		}
		require.NoError(t, wave.Wait())
	}
	// Go discards a connection whose writer is slow to report, so a few may be new.
	require.Less(t, int(dials.Load()), inFlight*3/2)
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	read := func(value string) time.Duration {
		return Answer{Header: http.Header{"Retry-After": {value}}}.RetryAfter()
	}
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "7": 7 * time.Second, "4000000000": time.Hour, "Sun, 06 Nov 1994 08:49:37 GMT": 0,
	} {
		require.Equal(t, want, read(value), value)
	}
	require.InDelta(t, 30, read(time.Now().Add(30*time.Minute).UTC().Format(http.TimeFormat)).Minutes(), 1)
}
