// Package wake lets a test or a fake wait for a change without polling.
package wake

import (
	"context"
	"sync"
)

// Signal wakes those who wait for a change. The zero value is ready, and safe for concurrent use.
type Signal struct {
	mu sync.Mutex
	// changed is nil while nobody waits.
	changed chan struct{}
}

// Notify wakes every waiter. Call it after the change.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Until returns once done reports true, or with ctx's error. It calls done again after each Notify, with no lock held.
func (s *Signal) Until(ctx context.Context, done func() bool) error {
	for {
		// The channel is taken before done is asked, so that a change in between is not missed.
		changed := s.next()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}
