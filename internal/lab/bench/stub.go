package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

const gatewayLatency = 20 * time.Millisecond

// stub is a gateway that does next to nothing, so that its own cost does not flatter the ratio.
// It runs in the benchmark's process, apart from both contenders.
type stub struct {
	mu          sync.Mutex
	arrivals    map[string]time.Time
	first, last time.Time
	// latency is gatewayLatency unless it is set.
	latency time.Duration
	// statuses may be nil. It calls back for each post that asks.
	statuses *statusSender
}

func (s *stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
	case strings.HasSuffix(r.URL.Path, "/Messages.json"):
		_, _ = io.WriteString(w, `{"messages": [], "next_page_uri": null}`)
		return
	default:
		http.Error(w, `{"code": 20404, "status": 404}`, http.StatusNotFound)
		return
	}
	body, now := r.PostFormValue("Body"), time.Now()
	s.mu.Lock()
	if s.arrivals == nil {
		s.arrivals, s.first = map[string]time.Time{}, now
	}
	s.arrivals[body], s.last = now, now
	s.mu.Unlock()

	time.Sleep(cmp.Or(s.latency, gatewayLatency))
	sid := fmt.Sprintf("SM%016x%016x", rand.Uint64(), rand.Uint64())
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusCreated)
	_, _ = fmt.Fprintf(w, `{"sid": %q, "account_sid": %q, "status": "queued", "to": %q, "from": %q, "body": %q, "direction": "outbound-api"}`,
		sid, simulator.AccountSID, r.PostFormValue("To"), simulator.From, body)
	if s.statuses != nil {
		s.statuses.due <- posted{callback: r.PostFormValue("StatusCallback"), sid: sid, to: r.PostFormValue("To")}
	}
}

func (s *stub) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.arrivals)
}

// rate is the posts a second, from the first to the last.
func (s *stub) rate() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return float64(len(s.arrivals)-1) / s.last.Sub(s.first).Seconds()
}

func (s *stub) began() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.first
}

func (s *stub) arrival(body string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.arrivals[body]
}
