package simulator

import (
	"net/http"
	"time"
)

// ReadFault is the plan for one list or fetch. The zero value is a normal read.
type ReadFault struct {
	// Name is the key in FaultCounts.
	Name string
	// Delay comes before the snapshot of the log.
	Delay time.Duration
	// Before and After run on either side of the snapshot and may block. The
	// request is let go if its client leaves or the Simulator closes meanwhile.
	Before, After func()
	// Status, such as 429 or 500, fails the read with the provider's error.
	Status     int
	RetryAfter time.Duration
	// Reply spoils the answer as it would a post's.
	Reply Reply
}

// SetReadHook chooses the fault for each authenticated list and fetch; nil
// restores calm. hook runs before the snapshot and may block, like Before.
func (s *Simulator) SetReadHook(hook func(Request) ReadFault) {
	s.update(func() { s.readHook = hook })
}

// serveRead answers with snapshot, which runs under the lock.
func (s *Simulator) serveRead(w http.ResponseWriter, r *http.Request, read Request, authorized bool, snapshot func() answer) {
	read.ArrivedAt, read.Query = time.Now(), r.URL.Query()
	var hook func(Request) ReadFault
	s.update(func() { s.reads++; hook = s.readHook })
	if !authorized {
		refusal(read.Protocol, CodeUnauthorized, 0).write(w)
		return
	}

	left := r.Context().Done()
	var fault ReadFault
	if hook != nil && !s.runHook(func() { fault = hook(read) }, left) {
		reset(w)
		return
	}
	if spoiled, met := s.weatherReadFault(read); met {
		fault = spoiled
	}
	if fault.Name != "" {
		s.update(func() { s.counts[fault.Name]++ })
	}
	if !s.pause(fault.Delay, nil, left) || !s.runHook(fault.Before, left) {
		reset(w)
		return
	}

	var reply answer
	if fault.Status != 0 {
		reply = refusal(read.Protocol, 0, fault.Status)
	} else {
		s.mu.Lock()
		reply = snapshot()
		s.mu.Unlock()
	}

	if !s.runHook(fault.After, left) || !s.pause(s.opts.Latency, nil, left) {
		reset(w)
		return
	}
	if fault.Reply == ReplyHang {
		s.hang(left)
	}
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", wholeSeconds(fault.RetryAfter))
	}
	reply.writeAs(fault.Reply, read.Protocol, w, r)
}

// runHook waits for a hook on its own goroutine, so that a test which fails
// before releasing the hook can still shut its server down.
func (s *Simulator) runHook(hook func(), left <-chan struct{}) bool {
	if hook == nil {
		return true
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		hook()
	}()
	return s.pause(0, done, left)
}

func (s *Simulator) fetchLocked(protocol Protocol, id string) answer {
	rec := s.byID[id]
	if rec == nil || rec.Protocol != protocol || s.isDeletedLocked(rec) {
		return refusal(protocol, CodeNotFound, 0)
	}
	reply := s.receipt(s.shownLocked(rec.Message))
	reply.status = http.StatusOK
	return reply
}
