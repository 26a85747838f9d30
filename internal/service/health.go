package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sendonce/sendonce/internal/postgres"
)

const readyTimeout = 2 * time.Second

// addHealth leaves the gateway out: during its outage we must go on taking notices.
func (s *Service) addHealth(context.Context) error {
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if s.running.Err() != nil {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
			return
		}
		switch err := s.writable(r.Context()); {
		case errors.Is(err, postgres.ErrNoWrites):
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case err != nil:
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "ready\n")
		}
	})
	s.run(s.watchForFailover)
	return nil
}

var errWritesFail = fmt.Errorf("%w: they fail or hang", postgres.ErrNoWrites)

// writable returns a postgres.ErrNoWrites for a database that answers, but could not store an offer.
func (s *Service) writable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	err := postgres.CheckWrites(ctx, s.ledger.Pool())
	if err == nil && s.unpublished.Load() > 1 {
		return errWritesFail
	}
	return err
}

// watchForFailover keeps even an idle replica using its pool, which is what makes the pool leave a read-only server.
func (s *Service) watchForFailover(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(postgres.RecheckEvery):
		}
		if errors.Is(s.writable(ctx), postgres.ErrReadOnly) {
			s.log.Warn("the database is read-only; reconnecting until its address leads to a primary")
		}
	}
}
