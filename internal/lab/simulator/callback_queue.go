package simulator

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// callbackWorkers bounds the connections that a backlog of callbacks opens.
const callbackWorkers = 16

// callbackRun is callbacks for one message that go out one after the other.
type callbackRun struct {
	message  Message
	statuses []string
}

type callbackQueue struct {
	waiting  []callbackRun
	workers  int
	finished map[string]int // by message id
}

func planCallbacks(message Message, fault Fault) []callbackRun {
	statuses := fault.CallbackOrder
	if statuses == nil {
		statuses = []string{"sent", message.Status}
		if message.Status != "delivered" && message.Status != "undelivered" {
			statuses = statuses[1:]
		}
	}
	statuses = slices.Repeat(statuses, 1+fault.RepeatCallbacks)
	if !fault.CallbacksAtOnce {
		return []callbackRun{{message, statuses}}
	}
	var runs []callbackRun
	for one := range slices.Chunk(statuses, 1) {
		runs = append(runs, callbackRun{message, one})
	}
	return runs
}

func (s *Simulator) queueCallbacksLocked(runs []callbackRun) {
	for _, run := range runs {
		s.outbox.waiting = append(s.outbox.waiting, run)
		if s.outbox.workers < callbackWorkers {
			s.outbox.workers++
			s.running.Go(s.drainCallbacks)
		}
	}
}

func (s *Simulator) drainCallbacks() {
	for {
		s.mu.Lock()
		if len(s.outbox.waiting) == 0 || s.life.Err() != nil {
			s.outbox.waiting = nil
			s.outbox.workers--
			s.mu.Unlock()
			return
		}
		run := s.outbox.waiting[0]
		s.outbox.waiting = s.outbox.waiting[1:]
		s.mu.Unlock()
		s.sendRun(run)
	}
}

func (s *Simulator) sendRun(run callbackRun) {
	// Twilio reads its retry count and policy from the URL's fragment.
	_, fragment, _ := strings.Cut(run.message.CallbackURL, "#")
	overrides, _ := url.ParseQuery(fragment)
	retries, _ := strconv.Atoi(overrides.Get("rc"))
	policy := strings.Split(cmp.Or(overrides.Get("rp"), "ct"), ",")

	for _, status := range run.statuses {
		errorCode := 0
		if status == "undelivered" || status == "failed" {
			errorCode = run.message.ErrorCode
		}
		for range 1 + min(max(retries, 0), 5) {
			answered, err := s.postCallback(run.message, status, errorCode)
			if !shouldRetry(policy, answered, err) {
				break
			}
		}
		s.update(func() { s.outbox.finished[run.message.ID]++ })
	}
}

func shouldRetry(policy []string, status int, err error) bool {
	if errors.Is(err, ErrNotLoopback) || err == nil && status < 400 {
		return false
	}
	failure := "ct"
	if err == nil {
		failure = strconv.Itoa(status/100) + "xx"
	}
	return slices.Contains(policy, failure) || slices.Contains(policy, "all")
}

// CallbacksSent returns how many of a message's automatic callbacks have been
// answered or given up on. A message that is delivered normally has two.
func (s *Simulator) CallbacksSent(messageID string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outbox.finished[messageID]
}
