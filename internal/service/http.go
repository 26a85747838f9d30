package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"
)

const readyTimeout = 2 * time.Second

func (s *Service) listen(ctx context.Context) (err error) {
	if s.listener == nil {
		if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", s.settings.Addr); err != nil {
			return fmt.Errorf("SENDONCE_ADDR: %w", err)
		}
	}
	return nil
}

func (s *Service) serve() {
	// The timeouts keep a slow or silent client from holding a connection for good.
	s.server = &http.Server{
		Handler:           s.mux,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10,
		ErrorLog:          zap.NewStdLog(s.log),
	}
	go func() {
		if err := s.server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the listener failed", zap.Error(err))
		}
	}()
}

// addHealth leaves the gateway out: during its outage we must go on taking notices.
func (s *Service) addHealth(context.Context) error {
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		switch {
		case s.running.Err() != nil:
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		case s.ledger.Pool().Ping(ctx) != nil:
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "ready\n")
		}
	})
	return nil
}
