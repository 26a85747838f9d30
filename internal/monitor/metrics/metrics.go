// Package metrics serves /metrics. Counts are read from the ledger at each scrape, so every replica
// reports the same ones. Only the attempts and the runtime's figures are the process's own.
package metrics

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/signin"
)

// readTimeout is half of Prometheus's default scrape timeout, so that a hung outbox still leaves an answer.
const readTimeout = 5 * time.Second

// Config is what the metrics need.
type Config struct {
	// Token is the bearer token. With none, only a private peer that came through no proxy is answered.
	Token      string
	Thresholds alarm.Thresholds
	Ledger     func(context.Context) (report.Status, error)
	// Writable fails while the database takes no writes. It may be nil.
	Writable func(context.Context) error
	// Outbox is nil when the outbox is off.
	Outbox func(context.Context) (outbox.Summary, error)
	// OptOuts counts each brand's opt-outs. It may be nil.
	OptOuts func(context.Context) (map[string]int64, error)
	// Routes names those whose attempts are counted.
	Routes []string
	Log    *zap.Logger
}

// Metrics is the handler of /metrics.
type Metrics struct {
	config   Config
	process  *prometheus.Registry
	attempts *prometheus.CounterVec
	byRoute  *prometheus.CounterVec
	latency  prometheus.Histogram
	reads    singleflight.Group
	optOuts  optOutCount
	noWrites outage
	noOutbox outage
}

// New returns metrics whose series all start at zero.
func New(config Config) *Metrics {
	m := &Metrics{
		config: config, process: prometheus.NewRegistry(),
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "sendonce_attempts_total", Help: "This process's attempts at the gateway, by outcome.",
		}, []string{"outcome"}),
		byRoute: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "sendonce_route_attempts_total", Help: "This process's attempts on each route, by outcome.",
		}, []string{"route", "outcome"}),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "sendonce_gateway_duration_seconds", Help: "How long this process's attempts at the gateway took.",
			Buckets: []float64{.025, .05, .1, .25, .5, 1, 1.5, 2, 3, 5, 10, 30},
		}),
	}
	for _, outcome := range []string{"receipt", "unknown", "held", "rejected", "unexpected"} {
		m.attempts.WithLabelValues(outcome)
		for _, route := range config.Routes {
			m.byRoute.WithLabelValues(route, outcome)
		}
	}
	m.process.MustRegister(m.attempts, m.byRoute, m.latency,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// ObserveAttempt counts one call of the gateway.
func (m *Metrics) ObserveAttempt(outcome string, took time.Duration) {
	m.attempts.WithLabelValues(outcome).Inc()
	m.latency.Observe(took.Seconds())
}

// ObserveRoute counts the same call for its route.
func (m *Metrics) ObserveRoute(route, outcome string) {
	m.byRoute.WithLabelValues(route, outcome).Inc()
}

func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !m.admits(r) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="metrics"`)
		http.Error(w, "send SENDONCE_METRICS_TOKEN as a bearer token; while it is unset, scrape from a private address and through no proxy", http.StatusUnauthorized)
		return
	}
	// The read is shared, so the scraper that began it must not end it by hanging up.
	shared, err, _ := m.reads.Do("", func() (any, error) { return m.read(context.WithoutCancel(r.Context())) })
	seen, ok := shared.(reading)
	if err != nil || !ok {
		// The scrape fails, because zeros would wrongly say that nothing waits.
		http.Error(w, "the ledger cannot be read", http.StatusServiceUnavailable)
		return
	}
	scrape := prometheus.NewRegistry()
	scrape.MustRegister(prometheus.CollectorFunc(seen.collect))
	promhttp.HandlerFor(prometheus.Gatherers{scrape, m.process}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// admits compares digests, so that the time taken does not show even the token's length.
func (m *Metrics) admits(r *http.Request) bool {
	if m.config.Token == "" {
		return signin.FromInside(r)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(m.config.Token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (m *Metrics) read(ctx context.Context) (seen reading, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	seen.limits, seen.outboxOn = m.config.Thresholds, m.config.Outbox != nil

	var beside sync.WaitGroup
	if seen.outboxOn {
		beside.Go(func() {
			if summary, err := m.config.Outbox(ctx); err != nil {
				m.config.Log.Warn("a scrape could not read the outbox", zap.Error(err))
			} else {
				seen.outbox = &summary
			}
		})
	}
	if m.config.Writable != nil {
		beside.Go(func() { seen.writeErr = m.config.Writable(ctx) })
	}
	if seen.status, err = m.config.Ledger(ctx); err != nil {
		m.config.Log.Warn("a scrape could not read the ledger", zap.Error(err))
	} else {
		seen.optOuts = m.countOptOuts(ctx)
	}
	beside.Wait()
	if err == nil {
		seen.alarms = m.judge(seen)
	}
	return seen, err
}
