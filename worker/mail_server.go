package worker

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/mail"
)

// maxMailProbeWait is the longest between two probes of a server that is down, or refuses our mail.
const maxMailProbeWait = 30 * time.Second

// mailServer is the mail server as one process knows it. After a failed sign-in no job
// calls it: one probe does, backing off, until a sign-in succeeds.
type mailServer struct {
	running context.Context
	client  *mail.Client
	process string
	config  Config
	// outage is nil while the server is up.
	outage  atomic.Pointer[mailOutage]
	breaker mailBreaker
}

type mailOutage struct {
	cause atomic.Pointer[gateway.Error]
	over  chan struct{}
}

func newMailServer(running context.Context, process string, config Config) *mailServer {
	config.Log = config.Log.With(zap.String("route", lifecycle.MailRoute))
	return &mailServer{
		running: running, client: config.Mail, process: process, config: config,
		breaker: mailBreaker{maxWait: mailProbeLimit(config), brands: map[string]*mailRefusals{}},
	}
}

func mailProbeLimit(config Config) time.Duration {
	return min(2*config.Ledger.Timing().ReconcileEvery, maxMailProbeWait)
}

// open returns a session, or why mail is held.
func (m *mailServer) open(ctx context.Context) (*mail.Session, *gateway.Error) {
	if outage := m.outage.Load(); outage != nil {
		return nil, outage.cause.Load()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.running, cancel)()
	session, err := m.client.Open(ctx)
	if err == nil {
		return session, nil
	}
	outage := &mailOutage{over: make(chan struct{})}
	outage.cause.Store(gateway.Classify(err))
	if ctx.Err() == nil && m.outage.CompareAndSwap(nil, outage) {
		m.observe(err)
		go m.probe(outage)
	}
	return nil, gateway.Classify(err)
}

// probe signs in until that succeeds, and tells the ledger meanwhile why mail is held.
func (m *mailServer) probe(outage *mailOutage) {
	defer func() {
		m.reportHold("")
		m.outage.Store(nil)
		close(outage.over)
	}()
	m.config.Log.Warn("mail is held: pending mails wait", zap.String("cause", outage.cause.Load().Detail))
	limit := mailProbeLimit(m.config)
	for wait := time.Second; ; wait = min(2*wait, limit) {
		m.reportHold(outage.cause.Load().Detail)
		if !sleep(m.running, m.running, wait) {
			return
		}
		session, err := m.client.Open(m.running)
		if err == nil {
			session.Close()
			m.config.Log.Info("mail is no longer held")
			return
		}
		if m.running.Err() == nil {
			outage.cause.Store(gateway.Classify(err))
		}
	}
}

// reportHold works after the service has begun to stop too, so that a process takes its hold with it.
func (m *mailServer) reportHold(cause string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.running), ledgerTimeout)
	defer cancel()
	if err := installation.Of(m.config.Ledger).ReportHold(ctx, m.process, lifecycle.MailRoute, cause); err != nil && m.running.Err() == nil {
		m.config.Log.Warn("the hold on mail could not be stored", zap.Error(err))
	}
}

// awaitRecovery returns once the server is up, the service stops or time is up.
func (m *mailServer) awaitRecovery(ctx context.Context, until time.Time) {
	if outage := m.outage.Load(); outage != nil {
		select {
		case <-outage.over:
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
		}
	}
}

// observe counts an outcome under the route alone, so that a slow mail does not look like a slow gateway.
func (m *mailServer) observe(err error) {
	outcome := "receipt"
	if err != nil {
		outcome = string(gateway.Classify(err).Class)
	}
	if m.config.ObserveRoute != nil {
		m.config.ObserveRoute(lifecycle.MailRoute, outcome)
	}
}
