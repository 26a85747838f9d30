package service

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
)

// serve serves handler in the background, until shutdown.
func serve(listener net.Listener, handler http.Handler, log *zap.Logger) *http.Server {
	// The timeouts keep a slow or silent client from holding a connection for good.
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10,
		ErrorLog:          zap.NewStdLog(log),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("the listener failed", zap.Error(err))
		}
	}()
	return server
}

// shutdown lets the requests in flight finish, and cuts them off if ctx ends first.
func shutdown(ctx context.Context, server *http.Server) error {
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(err, server.Close())
	}
	return nil
}

// Handler serves every route. Once the service has stopped it answers 503.
func (s *Service) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.requests.enter() {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "stopped", http.StatusServiceUnavailable)
			return
		}
		defer s.requests.inFlight.Done()
		// The API reads no body before it has checked the token, and bounds its batches itself.
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			s.mux.ServeHTTP(w, r)
		} else {
			s.uploads.serve(s.mux, w, r)
		}
	})
}

// requests keeps the database open for the requests in flight, whoever owns the server.
type requests struct {
	mu       sync.Mutex
	closed   bool
	inFlight sync.WaitGroup
}

func (r *requests) enter() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		r.inFlight.Add(1)
	}
	return !r.closed
}

// close admits no more requests, and waits for those that it has.
func (r *requests) close(ctx context.Context) error {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	done := make(chan struct{})
	go func() {
		r.inFlight.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
