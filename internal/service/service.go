// Package service wires the parts into the running program that `sendonce serve` is.
// The demo and the tests start the same thing.
package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

// Options are what the settings do not say.
type Options struct {
	Log *zap.Logger
	// NoWork takes notices and works no jobs.
	NoWork bool
	// Listener replaces the settings' address. The service closes it.
	Listener net.Listener
	// Gateway replaces the adapter that the settings choose.
	Gateway gateway.Gateway
}

// Service is one running replica.
type Service struct {
	settings config.Config
	noWork   bool
	log      *zap.Logger
	ledger   *ledger.Ledger
	gateway  gateway.Gateway
	actions  operator.Actions
	outbox   *outbox.Outbox // nil when the outbox is off
	river    *river.Client[pgx.Tx]
	mux      *http.ServeMux
	server   *http.Server
	listener net.Listener

	// observeAttempt is set by addMonitoring.
	observeAttempt func(outcome string, took time.Duration)

	// running ends when Stop begins.
	running    context.Context
	beginStop  context.CancelFunc
	tasks      []func(context.Context)
	background sync.WaitGroup
	closers    []func()
}

// Start returns once the service listens and works. The context bounds only the start.
func Start(ctx context.Context, settings config.Config, options Options) (*Service, error) {
	s := &Service{
		settings: settings, noWork: options.NoWork, log: options.Log,
		gateway: options.Gateway, listener: options.Listener, mux: http.NewServeMux(),
	}
	s.running, s.beginStop = context.WithCancel(context.WithoutCancel(ctx))
	for _, step := range []func(context.Context) error{
		s.open, s.listen, s.addOutbox, s.addMonitoring, s.addRiver, s.addCallbacks, s.addHealth, s.addAPI, s.addConsole, s.startWork,
	} {
		if err := step(ctx); err != nil {
			s.release()
			return nil, err
		}
	}
	for _, task := range s.tasks {
		s.background.Go(func() { task(s.running) })
	}
	s.serve()
	s.log.Info("serving", zap.Stringer("addr", s.Addr()), zap.String("gateway", s.gateway.Contract().Name), zap.Bool("working", !s.noWork))
	return s, nil
}

// Addr is where the service listens.
func (s *Service) Addr() net.Addr { return s.listener.Addr() }

// Ledger is the service's own, and closes with it.
func (s *Service) Ledger() *ledger.Ledger { return s.ledger }

// Stop takes no more work, lets what is in flight finish and be recorded, and lets go of everything.
// If ctx ends first, it gives up on the rest, which the reconciler then settles.
func (s *Service) Stop(ctx context.Context) error {
	s.beginStop()
	var err error
	if !s.noWork {
		// The listener outlasts the jobs, so that their callbacks still get in.
		err = s.river.Stop(ctx)
	}
	err = errors.Join(err, s.server.Shutdown(ctx))
	if err != nil {
		return fmt.Errorf("stop: %w", errors.Join(err, s.server.Close()))
	}
	s.release()
	return nil
}

func (s *Service) release() {
	s.beginStop()
	s.background.Wait()
	if s.listener != nil {
		_ = s.listener.Close() // The server may have closed it already.
	}
	for _, closeOne := range s.closers {
		closeOne()
	}
}

// run starts task once the service is up. Its context ends when Stop begins, and Stop waits for it.
func (s *Service) run(task func(context.Context)) { s.tasks = append(s.tasks, task) }

// onClose runs closeOne last, when nothing works or serves any more.
func (s *Service) onClose(closeOne func()) { s.closers = append(s.closers, closeOne) }

func (s *Service) open(ctx context.Context) (err error) {
	if s.gateway == nil {
		if s.gateway, err = NewGateway(s.settings); err != nil {
			return err
		}
	}
	if s.ledger, err = OpenLedger(ctx, s.settings); err != nil {
		return err
	}
	s.onClose(s.ledger.Pool().Close)
	s.actions = s.newActions()
	return nil
}
