package flow

import (
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
)

const (
	firstProbeDelay = time.Second
	maxProbeDelay   = 30 * time.Second
	// maxReadDelay is shorter, because a read that fails costs no notice.
	maxReadDelay = 4 * time.Second
	// idleAfter is how long the prober waits for a notice to probe with. After that no notice is waiting, so no hold is reported.
	idleAfter = time.Second
)

type probeStep int

const (
	notProbing probeStep = iota
	pausing
	reading
	awaitingNotice
	posting
)

// prober finds out when an open breaker may close: it pauses, makes a harmless read, and then lets one notice through.
type prober struct {
	step probeStep
	// stepAt is when a pause ends, or when the wait for a notice began.
	stepAt    time.Time
	postDelay time.Duration
	readDelay time.Duration
	probing   *Post
	// confirmed is set by the first read. Until then the failures may be slow replies that a lookup will find.
	confirmed bool
	// tripped is set from a failed sign-in until a read succeeds.
	tripped bool
	cause   string
}

func (p *prober) beginProbing(now time.Time) {
	p.postDelay, p.readDelay = firstProbeDelay, firstProbeDelay
	p.step, p.stepAt = pausing, now.Add(firstProbeDelay)
}

func (p *prober) stopProbing() { *p = prober{cause: p.cause} }

func (p *prober) startRead(now time.Time) bool {
	if p.step != pausing || now.Before(p.stepAt) {
		return false
	}
	p.step, p.confirmed = reading, true
	return true
}

func (p *prober) endRead(now time.Time, failure *gateway.Error) {
	switch {
	case p.step != reading:
	case failure == nil:
		p.tripped = false
		p.awaitNotice(now)
	case p.tripped:
		// Sign-ins that keep failing can lock an account, so they are as rare as posts.
		p.cause = failure.Detail
		p.probeFailed(now)
	default:
		p.readDelay = backoff.Next(p.readDelay, firstProbeDelay, maxReadDelay)
		p.step, p.stepAt, p.cause = pausing, now.Add(p.readDelay), failure.Detail
	}
}

func (p *prober) awaitNotice(now time.Time) { p.step, p.stepAt, p.probing = awaitingNotice, now, nil }

func (p *prober) probeFailed(now time.Time) {
	p.postDelay = backoff.Next(p.postDelay, firstProbeDelay, maxProbeDelay)
	p.step, p.stepAt, p.probing = pausing, now.Add(p.postDelay), nil
}

func (p *prober) hold(now time.Time) string {
	if idle := p.step == awaitingNotice && now.Sub(p.stepAt) >= idleAfter; idle || !p.confirmed {
		return ""
	}
	return p.cause
}
