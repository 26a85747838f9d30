package simulator

import (
	"context"
	"time"
)

// Wait returns once done reports true, or with ctx's error. It calls done
// again after every change, with no lock held, so done may use the observers.
func (s *Simulator) Wait(ctx context.Context, done func() bool) error {
	return s.changed.Until(ctx, done)
}

// update runs change under the lock and wakes the waiters.
func (s *Simulator) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Notify()
}

// afterLocked runs change as an update after delay, unless Close comes first.
func (s *Simulator) afterLocked(delay time.Duration, change func()) {
	if s.life.Err() != nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(delay, func() {
		s.update(func() {
			if _, live := s.timers[timer]; live {
				delete(s.timers, timer)
				change()
			}
		})
	})
	s.timers[timer] = struct{}{}
}

// pause waits out delay and then gate, if there is one. It reports false if
// Close or cancel ended the wait.
func (s *Simulator) pause(delay time.Duration, gate, cancel <-chan struct{}) bool {
	if delay > 0 {
		timer := time.NewTimer(delay)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-cancel:
			return false
		case <-s.life.Done():
		}
	}
	if gate != nil {
		select {
		case <-gate:
		case <-cancel:
			return false
		case <-s.life.Done():
		}
	}
	return s.life.Err() == nil
}
