package worker

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
)

const (
	firstProbeDelay = time.Second
	maxProbeDelay   = 30 * time.Second
	receiptCheck    = 500 * time.Millisecond
	reportTimeout   = 2 * time.Second
)

// prober finds out when an open breaker may close.
type prober struct {
	breaker *breaker
	process string
	ledger  *ledger.Ledger
	gateway gateway.Gateway
	log     *zap.Logger

	// one keeps a closing breaker's last report from erasing the next opening's first.
	one sync.Mutex
}

// probeWhile probes until open ends: first with a read, which costs no notice, then with one notice.
func (p *prober) probeWhile(open context.Context) {
	p.one.Lock()
	defer p.one.Unlock()
	opened, cause := time.Now(), p.breaker.lastCause()
	p.log.Warn("the breaker is open: pending notices wait", zap.String("cause", cause))
	defer p.report("")

	for delay := firstProbeDelay; open.Err() == nil; delay = min(2*delay, maxProbeDelay) {
		p.report(cause)
		if !p.watchForReceipt(open, opened, delay) {
			break
		}
		if err := p.read(open); err != nil {
			cause = gateway.Classify(err).Detail
			continue
		}
		p.tryOneNotice(open)
		cause = p.breaker.lastCause()
	}
	if p.breaker.running.Err() == nil {
		p.log.Info("the breaker is closed: sending goes on")
	}
}

// watchForReceipt waits out the delay, and reports whether the breaker is still open. It asks the
// ledger, because a failed post may get its receipt by a callback or a lookup in another process.
func (p *prober) watchForReceipt(open context.Context, opened time.Time, delay time.Duration) bool {
	for over := time.After(delay); ; {
		select {
		case <-open.Done():
			return false
		case <-over:
			return true
		case <-time.After(receiptCheck):
			if found, err := p.ledger.AnyReceipt(open, p.breaker.doubtedIDs(), time.Since(opened)); err == nil && found {
				p.breaker.succeeded()
			}
		}
	}
}

func (p *prober) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, p.ledger.Timing().LookupTimeout())
	defer cancel()
	_, err := p.gateway.Probe(ctx)
	return err
}

// tryOneNotice returns once a notice has failed or the breaker has closed.
// A notice that is refused, or is not posted after all, proves nothing, so the next one follows.
func (p *prober) tryOneNotice(open context.Context) {
	for idle := time.After(firstProbeDelay); ; {
		failed := make(chan bool, 1)
		select {
		case <-open.Done():
			return
		case <-idle:
			// The gateway answers and no notice waits, so nothing is being held.
			p.report("")
		case p.breaker.trials <- failed:
			select {
			case <-open.Done():
				return
			case result := <-failed:
				if result {
					return
				}
			}
		}
	}
}

func (p *prober) report(cause string) {
	ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
	defer cancel()
	if err := p.ledger.ReportHold(ctx, p.process, cause); err != nil && p.breaker.running.Err() == nil {
		p.log.Warn("the breaker's state could not be stored", zap.Error(err))
	}
}
