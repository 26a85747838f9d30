package lookup

import (
	"context"
	"sync"
	"time"

	"github.com/sendonce/sendonce/internal/flow"
)

// Pacer bounds a process's reads of the gateway across passes, and backs them off when it throttles or fails.
type Pacer struct {
	slots chan struct{}

	mu      sync.Mutex
	backoff flow.ReadBackoff
}

// NewPacer allows that many reads at once.
func NewPacer(concurrency int) *Pacer {
	return &Pacer{slots: make(chan struct{}, concurrency), backoff: flow.ReadBackoff{Run: concurrency}}
}

// Acquire waits for a turn, and reports false if ctx ends first.
func (p *Pacer) Acquire(ctx context.Context) bool {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	p.mu.Lock()
	wait := time.Until(p.backoff.ResumeAt())
	p.mu.Unlock()
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		<-p.slots
		return false
	}
}

// Release ends a turn. It reports whether err is a new failure, and not one that came while reads were paused.
func (p *Pacer) Release(err error) bool {
	defer func() { <-p.slots }()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.backoff.End(time.Now(), err)
}

// Width is how many reads it allows at once.
func (p *Pacer) Width() int { return cap(p.slots) }
