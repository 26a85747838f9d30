package mail

import (
	"context"
	"sync"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

// limitKept is how long a limit holds before more connections are tried, as it may have been a passing one.
const limitKept = time.Minute

// slots keeps the connections within the server's limit. No server announces one, so it is learnt from a refusal.
type slots struct {
	mu    sync.Mutex
	taken int
	limit int
	until time.Time
	// freed is closed when a slot is given back. It is nil while nobody waits.
	freed chan struct{}
}

// take waits for a slot, and returns how many others are taken.
func (s *slots) take(ctx context.Context) (others int, err error) {
	s.mu.Lock()
	for s.taken >= s.limit && time.Now().Before(s.until) {
		if s.freed == nil {
			s.freed = make(chan struct{})
		}
		freed := s.freed
		s.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	s.taken++
	return s.taken - 1, nil
}

// free gives a slot back, with the failure that its connection met, if any, and what take returned.
// It reports whether our other connections may have been the cause.
func (s *slots) free(failure error, others int) (crowded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	// Most servers turn a connection too many away with 421. Microsoft's says 432, as late as the final dot.
	if refusal := gateway.Classify(failure); refusal != nil && (refusal.Code == "smtp:421" || refusal.Code == "smtp:432") {
		if crowded = max(others, s.taken) > 0; crowded {
			if time.Now().After(s.until) || s.taken < s.limit {
				s.limit = max(s.taken, 1)
			}
			s.until = time.Now().Add(limitKept)
		}
	}
	if s.freed != nil {
		close(s.freed)
		s.freed = nil
	}
	return crowded
}
