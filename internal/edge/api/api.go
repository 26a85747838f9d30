// Package api serves the routes under /v1. One table of routes drives both the
// handlers and the OpenAPI document, so the two cannot drift apart.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

// requestTimeout turns a database that hangs into a 503. Every request is safe to repeat.
const requestTimeout = 30 * time.Second

type server struct {
	actions operator.Actions
	content Content
	log     *zap.Logger
	tokens  []token
	mux     *http.ServeMux
	batches *batchGate
}

// Handler serves everything under /v1. The unnamed token, unless it is empty, may do everything.
// With no token at all it refuses every request.
func Handler(unnamed string, actions operator.Actions, content Content, log *zap.Logger, named ...config.Token) http.Handler {
	s := &server{actions: actions, content: content, log: log, tokens: newTokens(unnamed, named), mux: http.NewServeMux(), batches: newBatchGate()}
	for _, one := range routes() {
		s.mux.HandleFunc(one.method+" "+one.path, func(w http.ResponseWriter, r *http.Request) { s.serve(one, w, r) })
	}
	s.mux.HandleFunc(anyRoute, s.unrouted)
	return s
}

type tokenKey struct{}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch caller, known := bearer(r, s.tokens); {
	case len(s.tokens) == 0:
		newProblem(http.StatusNotFound, "", "the API is off; set SENDONCE_API_TOKEN, or name a token in SENDONCE_CONFIG, to turn it on").write(w)
	case !known:
		w.Header().Set("WWW-Authenticate", `Bearer realm="sendonce"`)
		newProblem(http.StatusUnauthorized, "", "send the header Authorization: Bearer, followed by the value of SENDONCE_API_TOKEN or of a named token").write(w)
	default:
		s.mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, caller)))
	}
}

func (s *server) serve(one route, w http.ResponseWriter, r *http.Request) {
	call := request{id: r.PathValue("id"), phone: r.PathValue("phone"), contact: r.PathValue("contact"), query: r.URL.RawQuery, content: s.content}
	call.token, _ = r.Context().Value(tokenKey{}).(token) // ServeHTTP has set it.
	if given := r.Header.Values("Traceparent"); len(given) == 1 {
		call.traceParent = notice.ReadTraceParent(given[0])
	}
	err := call.token.admit(r.Context(), s.actions.Ledger, one, call.id)
	switch {
	case err != nil, one.bodyLimit == 0:
	case r.ContentLength > one.bodyLimit:
		err = tooLarge(one.bodyLimit)
	case one.body == reflect.TypeFor[batch]():
		if call.batch, err = s.batches.read(w, r); err == nil {
			defer call.batch.release()
		}
	default:
		call.body, err = readBody(w, r, one.bodyLimit)
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		if call.contact != "" {
			// The path names the customer, so only its pattern is logged.
			s.log.Info("a privacy request was made", zap.String("route", r.Pattern), zap.String("by", call.token.by()))
		}
		if err = one.serve(ctx, s.actions, call, w); err == nil {
			return
		}
	}
	answer := problemOf(err)
	if _, ours := errors.AsType[*problem](err); !ours && answer.Status == http.StatusServiceUnavailable && r.Context().Err() == nil {
		s.log.Warn("the database failed a request", zap.String("route", r.Pattern), zap.Error(err))
	}
	answer.write(w)
}

var byteOrderMark = []byte("\ufeff")

// readBody ignores Content-Type, so that a plain `curl -d` works.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		return nil, unreadBody(err)
	}
	return bytes.TrimPrefix(body, byteOrderMark), nil
}

func atEnd(decoder *json.Decoder) bool {
	_, err := decoder.Token()
	return errors.Is(err, io.EOF)
}

func unreadBody(err error) error {
	if past, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(past.Limit)
	}
	return newProblem(http.StatusBadRequest, "", "the body did not arrive whole")
}

func tooLarge(limit int64) error {
	return newProblem(http.StatusRequestEntityTooLarge, "", "the body may take at most "+size(limit))
}

func size(limit int64) string {
	if limit >= 1<<20 {
		return fmt.Sprintf("%d MiB", limit>>20)
	}
	return fmt.Sprintf("%d KiB", limit>>10)
}

const anyRoute = "/"

// unrouted answers with a problem where the mux would answer in plain text.
func (s *server) unrouted(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != anyRoute {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		newProblem(http.StatusNotFound, "", "there is no such route; /v1/openapi.json lists them").write(w)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	newProblem(http.StatusMethodNotAllowed, "", "this route takes "+strings.Join(allowed, " or ")).write(w)
}
