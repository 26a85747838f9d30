package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// allowanceShare is the part of a daily limit that a process takes at once. A larger one would keep the other replicas waiting.
const allowanceShare = 50

// allowance is what this process may still send of one brand's daily limit, before it asks the ledger again.
type allowance struct {
	store   installation.Store
	request installation.AllowanceRequest
	// unstored counts the posts that were allowed, and whose beginning is not committed yet.
	unstored atomic.Int64

	mu   sync.Mutex
	left int
	// until is when what is left lapses, or when a refused process asks again.
	until   time.Time
	refused bool
}

func newAllowances(process string, config Config) map[string]*allowance {
	allowances := map[string]*allowance{}
	for brand, limit := range config.DailyLimits {
		allowances[brand] = &allowance{
			store:   installation.Of(config.Ledger),
			request: installation.AllowanceRequest{Process: process, Brand: brand, Limit: limit, Most: max(1, limit/allowanceShare)},
		}
	}
	return allowances
}

// has reports whether one more post is allowed, and takes it if asked to.
func (a *allowance) has(ctx context.Context, take bool) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := time.Now(); now.After(a.until) || a.left == 0 && !a.refused {
		ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
		defer cancel()
		// The ledger may replace the old allowance even if its answer is lost.
		a.left, a.refused, a.request.Unstored = 0, false, int(a.unstored.Load())
		left, err := a.store.Allow(ctx, a.request)
		if err != nil {
			return false, err
		}
		if a.left, a.refused, a.until = left, left == 0, now.Add(installation.AllowanceLife); a.refused {
			a.until = time.Now().Add(pausePoll)
		}
	}
	if a.left > 0 && take {
		a.left--
		a.unstored.Add(1)
	}
	return !a.refused, nil
}

// withinDailyLimit returns the gates of a pending notice, or none while its brand is at its limit. A text then waits as in a pause.
func (s *sender) withinDailyLimit(ctx context.Context, job *river.Job[args], e *lifecycle.Entry, gates []*gate) ([]*gate, error) {
	a := s.allowances[e.Brand]
	if a == nil || len(gates) == 0 {
		return gates, nil
	}
	switch allowed, err := a.has(ctx, false); {
	case err != nil:
		return nil, s.ledgerDown(ctx, job, err)
	case allowed:
		return gates, nil
	case e.Traits().Queue != "":
		return nil, snooze(ctx, mailPoll(e), "pending: its brand is at its daily limit.")
	}
	return nil, nil
}

// spendAllowance counts the post that is about to begin. The caller calls stored once it has tried to commit that beginning.
// A notice in doubt has been counted already.
func (s *sender) spendAllowance(ctx context.Context, job *river.Job[args], e *lifecycle.Entry) (stored func(), _ error) {
	a := s.allowances[e.Brand]
	if a == nil || e.State != notice.Pending {
		return func() {}, nil
	}
	switch allowed, err := a.has(ctx, true); {
	case err != nil:
		return nil, s.ledgerDown(ctx, job, err)
	case !allowed:
		return nil, startAgain(ctx)
	}
	return sync.OnceFunc(func() { a.unstored.Add(-1) }), nil
}
