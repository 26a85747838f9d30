// Package servicetest runs the real service for a test, on its own database and against the
// simulator over HTTP. When the test ends, it holds the ledger against what the phones received.
package servicetest

import (
	"context"
	"maps"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
	"github.com/sendonce/sendonce/internal/lab/wake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/internal/setup"
)

// The credentials of every Shop.
const (
	APIToken        = "test-api-token"
	AdminPassword   = "test-admin-password"
	SupportPassword = "test-support-password"
)

// Patience bounds every wait. It is long so that a busy machine fails no test.
const Patience = 90 * time.Second

// Env holds settings by name. An empty value unsets one.
type Env map[string]string

// Options adjust a Shop. The zero value is Twilio with callbacks, attempts of 1 s,
// a reconciler pass every second and a settle time of 2 s.
type Options struct {
	Env       Env
	Simulator simulator.Options
	NoWork    bool
	// Database is the URL of a migrated database to use in place of a new one.
	Database string
	// Wrap puts a test's own behaviour around the adapter.
	Wrap func(gateway.Gateway) gateway.Gateway
	// ExpectErrors allows the service to log errors.
	ExpectErrors bool
	// Unverified skips the final check, for a test that breaks a promise's assumptions on purpose.
	Unverified bool
}

// Shop is a database, a simulator, and the service between them.
type Shop struct {
	Sim    *simulator.Simulator
	SimURL string
	// URL is the service's, and stays the same over a restart.
	URL         string
	DatabaseURL string
	// Ledger and Pool are the test's own, and work while the service is stopped.
	Ledger *ledger.Ledger
	Pool   *pgxpool.Pool
	Logs   *observer.ObservedLogs
	// Options may be changed between Stop and Start. Env holds every setting.
	Options Options

	tb testing.TB
	// others are the simulators of further accounts.
	others   []*simulator.Simulator
	mailbox  *mailbox.Mailbox
	log      *zap.Logger
	listener net.Listener
	service  *service.Service

	changed wake.Signal
}

// Start returns a running Shop. The test binary needs pgtest.Main.
func Start(tb testing.TB, options Options) *Shop {
	tb.Helper()
	shop := New(tb, options)
	shop.Start()
	return shop
}

// New returns a Shop whose service has not started.
func New(tb testing.TB, options Options) *Shop {
	tb.Helper()
	s := &Shop{tb: tb, Options: options, DatabaseURL: options.Database}
	if s.DatabaseURL == "" {
		s.DatabaseURL = pgtest.Migrated(tb)
	}
	s.Sim, s.SimURL = simtest.Start(tb, options.Simulator)
	s.listener = s.listen("127.0.0.1:0")
	s.URL = "http://" + s.listener.Addr().String()
	core, logs := observer.New(zap.InfoLevel)
	s.log, s.Logs = zap.New(core), logs

	s.Options.Env = Env{
		"DATABASE_URL": s.DatabaseURL, "SENDONCE_ADDR": s.listener.Addr().String(), "SENDONCE_PUBLIC_URL": s.URL,
		"SENDONCE_API_TOKEN": APIToken, "SENDONCE_ADMIN_PASSWORD": AdminPassword, "SENDONCE_SUPPORT_PASSWORD": SupportPassword,
		"TWILIO_ACCOUNT_SID": simulator.AccountSID, "TWILIO_AUTH_TOKEN": simulator.AuthToken, "TWILIO_FROM": simulator.From, "TWILIO_BASE_URL": s.SimURL,
		"BIRD_API_KEY": simulator.BirdKey, "BIRD_FROM": simulator.BirdFrom, "BIRD_BASE_URL": s.SimURL,
		"SENDONCE_ATTEMPT_TIMEOUT": "1s", "SENDONCE_RECONCILE_EVERY": "1s", "SENDONCE_SETTLE": "2s",
		// On a busy machine, a hundred posts at once can time out before the simulator reads them.
		"SENDONCE_CONCURRENCY": "10",
	}
	maps.Copy(s.Options.Env, options.Env)
	s.setInboundURL(s.Sim)

	direct := s.Settings()
	direct.DatabaseURL = s.DatabaseURL
	var err error
	s.Ledger, err = setup.OpenLedger(tb.Context(), direct)
	require.NoError(tb, err)
	s.Pool = s.Ledger.Pool()
	tb.Cleanup(s.Pool.Close)
	s.watchDatabase()
	tb.Cleanup(func() {
		s.Stop()
		s.verify()
	})
	return s
}

// Environ is the settings in the form of os.Environ, for running commands.
func (s *Shop) Environ() []string {
	var environ []string
	for name, value := range s.Options.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Settings is the settings as the service reads them.
func (s *Shop) Settings() config.Config {
	s.tb.Helper()
	settings, err := config.Load(s.Environ(), config.NeedDatabase|config.NeedGateway)
	require.NoError(s.tb, err)
	return settings
}

// Actions acts as an operator would.
func (s *Shop) Actions() operator.Actions {
	routes, err := setup.NewRoutes(s.Settings(), nil)
	require.NoError(s.tb, err)
	return operator.Actions{Ledger: s.Ledger, Routes: routes}
}

// Start starts the service with the present Options.
func (s *Shop) Start() {
	s.tb.Helper()
	if s.listener == nil {
		s.listener = s.listen(s.Options.Env["SENDONCE_ADDR"])
	}
	s.service = s.start(s.listener)
}

// AddReplica starts one more service on the same database, until the test ends, and returns its URL.
func (s *Shop) AddReplica() string {
	s.tb.Helper()
	replica := s.start(s.listen("127.0.0.1:0"))
	s.tb.Cleanup(func() { s.stop(replica) })
	return "http://" + replica.Addr().String()
}

// Stop stops the service as SIGTERM does.
func (s *Shop) Stop() {
	s.tb.Helper()
	if s.service != nil {
		s.stop(s.service)
	} else if s.listener != nil {
		require.NoError(s.tb, s.listener.Close())
	}
	s.service, s.listener = nil, nil
}

func (s *Shop) start(listener net.Listener) *service.Service {
	s.tb.Helper()
	options := service.Options{Log: s.log, NoWork: s.Options.NoWork, Listener: listener}
	if s.Options.Wrap != nil {
		options.Gateway = s.Options.Wrap(s.newGateway())
	}
	started, err := service.Start(s.tb.Context(), s.Settings(), options)
	require.NoError(s.tb, err)
	return started
}

func (s *Shop) stop(running *service.Service) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	require.NoError(s.tb, running.Stop(ctx))
}

func (s *Shop) newGateway() gateway.Gateway {
	adapter, err := setup.NewGateway(s.Settings())
	require.NoError(s.tb, err)
	return adapter
}

func (s *Shop) listen(addr string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(s.tb.Context(), "tcp", addr)
	require.NoError(s.tb, err)
	return listener
}
