package worker

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// refusalsToOpen is for how many addresses in a row mail must be refused before the cause is taken to be ours.
const refusalsToOpen = 3

// mailBreaker holds a brand's mail back while the server signs us in and then refuses it, as at a daily cap.
// It goes by the brand, because another brand's sender may be welcome. Only a real mail can probe it.
type mailBreaker struct {
	// maxWait is the longest between two probes.
	maxWait time.Duration

	mu     sync.Mutex
	brands map[string]*mailRefusals
}

// mailRefusals is what a brand has met since the server last took a mail of its.
type mailRefusals struct {
	addresses []string
	cause     *gateway.Error
	wait      time.Duration
	// New mails and refused ones probe in separate turns, so that a few which will never go cannot take them all.
	nextNew, nextRefused time.Time
}

// hold returns why the mail must wait, or nil if it may go, perhaps as the probe.
func (b *mailBreaker) hold(e *lifecycle.Entry) *gateway.Error {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.brands[e.Brand]
	if r == nil || len(r.addresses) < refusalsToOpen {
		return nil
	}
	turn := &r.nextNew
	if e.Attempts > 0 {
		turn = &r.nextRefused
	}
	if time.Now().Before(*turn) {
		return r.cause
	}
	*turn = time.Now().Add(r.wait)
	r.wait = min(2*r.wait, b.maxWait)
	return nil
}

// observe takes the outcome of the mail's attempt.
func (b *mailBreaker) observe(e *lifecycle.Entry, failure *gateway.Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if failure == nil {
		delete(b.brands, e.Brand)
		return
	}
	// Only a refusal has a code. That of a mail which was tried before says nothing new about the others.
	if failure.Class != gateway.Held || failure.Code == "" || e.Attempts > 1 {
		return
	}
	r := b.brands[e.Brand]
	if r == nil {
		r = &mailRefusals{wait: time.Second}
		b.brands[e.Brand] = r
	}
	r.cause = failure
	if address := strings.ToLower(e.Email); len(r.addresses) < refusalsToOpen && !slices.Contains(r.addresses, address) {
		r.addresses = append(r.addresses, address)
	}
}
