// Package service runs all of sendonce inside another Go program: the doors, the send worker,
// the reconciler, the console and the pager. docs/integrate/embedding.md shows how.
package service

import (
	"context"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	wiring "github.com/sendonce/sendonce/internal/service"
)

// Options are what the settings do not say. The zero value runs what `sendonce serve` runs, and logs nothing.
type Options struct {
	// Log gets every line, River's too. None holds a phone number, text or secret.
	Log *zap.Logger
	// Gateway replaces the one that the environment's settings choose, which then need no credentials.
	// It is the route default, beside any routes in the file that SENDONCE_CONFIG names.
	Gateway gateway.Gateway
	// NoWork takes notices and works no jobs.
	NoWork bool
}

// Service is one running replica. Any number may share a database, with each other and with `sendonce serve`.
type Service struct{ running *wiring.Service }

// Start returns once the service works. The context bounds only the start.
//
// The pool's database must have been migrated, or the error is migrations.ErrNeeded. The service takes no
// connection from the pool and never closes it. It opens its own in the same way: as many as the pool's
// MaxConns, for which 12 is a good size, and one more to listen for jobs.
//
// The settings come from config.Load. Their DatabaseURL, Addr and LogLevel are not used.
func Start(ctx context.Context, pool *pgxpool.Pool, settings config.Config, options Options) (*Service, error) {
	switch {
	case pool == nil:
		return nil, errors.New("start sendonce: the pool is nil")
	case settings.FileError() != nil:
		return nil, settings.FileError()
	case settings.Attempts < 1 || settings.AttemptTimeout <= 0 || settings.Concurrency < 1 || settings.ReconcileEvery <= 0 ||
		settings.Settle <= 0 || settings.ExpireAfter <= 0 || settings.Retain <= 0:
		return nil, errors.New("start sendonce: the settings lack their defaults; get them from config.Load")
	}
	if options.Log == nil {
		options.Log = zap.NewNop()
	}
	running, err := wiring.Start(ctx, settings, wiring.Options{Pool: pool, Log: options.Log, Gateway: options.Gateway, NoWork: options.NoWork})
	if err != nil {
		return nil, err
	}
	return &Service{running}, nil
}

// Handler serves the API, the gateway's callbacks, the console, /metrics, /healthz and /readyz.
// The console's links start at the root, so give it a host or a port of its own.
func (s *Service) Handler() http.Handler { return s.running.Handler() }

// Stop lets the attempts and requests in flight finish and be recorded, and closes the service's connections.
// Keep serving Handler until it returns, so that callbacks get in; afterwards Handler answers 503.
// If ctx ends first, Stop returns its error and leaves those attempts to the reconciler.
func (s *Service) Stop(ctx context.Context) error { return s.running.Stop(ctx) }
