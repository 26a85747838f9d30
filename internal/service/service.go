// Package service wires the parts into the running program. The public package of the same name
// is its face for a shop's own program. `sendonce serve`, the demo and the tests start it directly.
package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/internal/tracing"
)

// Options are what the settings do not say.
type Options struct {
	Log *zap.Logger
	// NoWork takes notices and works no jobs.
	NoWork bool
	// Listener is where the service serves its Handler, if anywhere. The service closes it.
	Listener net.Listener
	// Pool replaces the settings' database. The service connects as it does, and leaves it alone.
	Pool *pgxpool.Pool
	// Gateway replaces the adapter that the settings choose.
	Gateway gateway.Gateway
}

// Service is one running replica.
type Service struct {
	id        string
	settings  config.Config
	noWork    bool
	theirs    *pgxpool.Pool // nil when the settings name the database
	log       *zap.Logger
	tracer    *tracing.Tracer // nil when tracing is off
	ledger    *ledger.Ledger
	own       gateway.Gateway // nil unless the program has a gateway of its own
	routes    routing.Table
	actions   operator.Actions
	templates *templates.Set // nil when no folder is set
	outbox    *outbox.Outbox // nil when the outbox is off
	river     *river.Client[pgx.Tx]
	queues    []string
	mux       *http.ServeMux
	requests  requests
	uploads   uploads
	server    *http.Server // nil without a listener
	listener  net.Listener

	replyReader optout.Reader

	// standing is as of a second ago at most, while the database answers.
	standing atomic.Pointer[home.Standing]
	// sweptIn is the era in which the outbox was last gone through.
	sweptIn atomic.Pointer[string]

	// unpublished counts the turns in a row at which this replica could not write its own row.
	unpublished atomic.Int64

	// observeAttempt is set by addMonitoring.
	observeAttempt func(outcome string, took time.Duration)
	observeRoute   func(route, outcome string)

	// running ends when Stop begins.
	running    context.Context
	beginStop  context.CancelFunc
	tasks      []func(context.Context)
	background sync.WaitGroup
	closers    []func()
}

// Start returns once the service works. The context bounds only the start.
func Start(ctx context.Context, settings config.Config, options Options) (*Service, error) {
	s := &Service{
		id: strings.ToLower(rand.Text()[:8]), settings: settings, noWork: options.NoWork, log: options.Log, theirs: options.Pool,
		own: options.Gateway, listener: options.Listener, mux: http.NewServeMux(), replyReader: optout.NewReader(settings.StopWords),
	}
	s.running, s.beginStop = context.WithCancel(context.WithoutCancel(ctx))
	for _, step := range []func(context.Context) error{
		s.addTracing, s.open, s.identify, s.addTemplates, s.addOutbox, s.watchHome, s.addMonitoring, s.addRiver,
		s.addCallbacks, s.addReplies, s.addShopify, s.addHealth, s.addAPI, s.addConsole, s.publish, s.rememberSenders, s.startWork,
	} {
		if err := step(ctx); err != nil {
			s.release()
			return nil, err
		}
	}
	for _, task := range s.tasks {
		s.background.Go(func() { task(s.running) })
	}
	if s.listener != nil {
		s.server = serve(s.listener, s.Handler(), s.log)
	}
	return s, nil
}

// Addr is the listener's address.
func (s *Service) Addr() net.Addr { return s.listener.Addr() }

// Ledger is the service's own, and closes with it.
func (s *Service) Ledger() *ledger.Ledger { return s.ledger }

// Stop takes no more work, lets what is in flight finish and be recorded, and lets go of everything.
// If ctx ends first, it leaves the rest to the reconciler.
func (s *Service) Stop(ctx context.Context) error {
	s.beginStop()
	var err error
	if !s.noWork {
		// The handler outlasts the jobs, so that their callbacks still get in.
		err = s.river.Stop(ctx)
	}
	if s.server != nil {
		err = errors.Join(err, shutdown(ctx, s.server))
	}
	if err = errors.Join(err, s.requests.close(ctx)); err != nil {
		go s.release() // It waits for the connections that are still in use.
		return fmt.Errorf("stop: %w", err)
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
