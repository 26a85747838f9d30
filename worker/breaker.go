package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
)

// failuresToOpen is short enough to spare a quiet shop's notices, and long enough that stray faults rarely add up to it.
const failuresToOpen = 5

// maxDoubted spans several openings, because a gateway's log can lag by more than one.
const maxDoubted = 1000

// breaker stops one process from taking pending notices while the gateway fails.
type breaker struct {
	running context.Context
	slots   int
	prober  prober
	// trials hands the right to probe to the job that has waited longest.
	trials chan chan bool

	mu       sync.Mutex
	inFlight int
	// run holds the recipients that have failed since the last receipt, so that one
	// destination counts once. Each keeps its slot: an outage then costs no more than the slots.
	run   map[string]struct{}
	cause string
	// doubted holds the latest notices whose post got no answer. Their receipts may yet come.
	doubted []string
	close   context.CancelFunc // Nil while the breaker is closed.
	changed chan struct{}      // Nil while nobody waits.
}

func newBreaker(ctx context.Context, process string, config Config) *breaker {
	b := &breaker{running: ctx, slots: config.Concurrency, trials: make(chan chan bool), run: map[string]struct{}{}}
	b.prober = prober{breaker: b, process: process, ledger: config.Ledger, gateway: config.Gateway, log: config.Log}
	return b
}

// admit gives the permit a slot, or returns false.
func (b *breaker) admit(ctx context.Context, t *permit, fresh bool, giveUp time.Time) bool {
	for b.running.Err() == nil {
		b.mu.Lock()
		if t.trial != nil || (!fresh && b.inFlight < b.slots) || (b.close == nil && b.inFlight+len(b.run) < b.slots) {
			b.inFlight++
			t.hasSlot = true
			b.mu.Unlock()
			return true
		}
		if b.changed == nil {
			b.changed = make(chan struct{})
		}
		changed, trials := b.changed, b.trials
		b.mu.Unlock()

		if t.waited = true; !fresh {
			trials = nil
		}
		select {
		case t.trial = <-trials:
		case <-changed:
		case <-b.running.Done():
		case <-time.After(time.Until(giveUp)):
			return false
		case <-ctx.Done():
			return false
		}
	}
	return false
}

func (b *breaker) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inFlight--
	b.wake()
}

// succeeded is for any receipt, a looked-up one too: a slow gateway is not an outage.
func (b *breaker) succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.run) == 0 {
		return
	}
	clear(b.run)
	if b.close != nil {
		b.close()
		b.close = nil
	}
	b.wake()
}

func (b *breaker) failed(entry *ledger.Entry, failure *gateway.Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cause = failure.Detail; entry.State.InDoubt() {
		b.doubted = append(b.doubted[max(len(b.doubted)+1-maxDoubted, 0):], entry.ID)
	}
	if b.close != nil {
		return
	}
	if b.run[entry.To] = struct{}{}; len(b.run) >= min(failuresToOpen, b.slots) {
		var open context.Context
		open, b.close = context.WithCancel(b.running)
		go b.prober.probeWhile(open)
	}
}

func (b *breaker) lastCause() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cause
}

func (b *breaker) doubtedIDs() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.doubted)
}

func (b *breaker) wake() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}
