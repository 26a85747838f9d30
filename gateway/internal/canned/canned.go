// Package canned serves fixed HTTP answers on loopback, for testing the adapters
// on answers that a well-behaved simulator would never give.
package canned

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Request is what the server was sent.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
}

// Server gives its answers in turn, and then repeats the last.
type Server struct {
	URL      string
	mu       sync.Mutex
	requests []Request
}

// Serve starts a server that stops with the test.
func Serve(t testing.TB, answers ...http.HandlerFunc) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		answer := answers[min(len(s.requests), len(answers)-1)]
		s.requests = append(s.requests, Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: string(body)})
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns the requests so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Answer replies with the status, the body, and headers given as name, value, name, value.
func Answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Cut replies with a body shorter than it announces.
func Cut(status int, body string) http.HandlerFunc {
	return Answer(status, body, "Content-Length", "100000")
}

// Drop closes the connection without a reply.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// RefusingURL names the near end of an open connection. Nothing listens on that
// port, and unlike a closed server's, no parallel test can be given it.
func RefusingURL(t testing.TB) string {
	server := httptest.NewServer(nil)
	t.Cleanup(server.Close)
	held, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = held.Close() })
	return "http://" + held.LocalAddr().String()
}
