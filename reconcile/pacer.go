package reconcile

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
	// maxRetryAfter keeps one wild header from stopping the lookups.
	maxRetryAfter = time.Minute
)

// visitDue calls visit for the notices in that state that are due, until none is left or time is up.
func (r *reconciler) visitDue(ctx context.Context, until time.Time, state notice.State, pace *pacer, visit func(context.Context, *ledger.Entry) error) error {
	var visits sync.WaitGroup
	defer visits.Wait()
	starting, cancel := context.WithDeadline(ctx, until)
	defer cancel()

	for starting.Err() == nil {
		// A claim that comes to nothing lapses in time for the next pass.
		due, err := r.Ledger.ClaimDue(ctx, state, 2*cap(pace.slots), r.timing.ReconcileEvery*3/4)
		if err != nil || len(due) == 0 {
			return err
		}
		for _, entry := range due {
			if !pace.acquire(starting) {
				return nil
			}
			visits.Go(func() {
				err := visit(ctx, entry)
				if pace.release(err) && ctx.Err() == nil {
					r.Log.Warn("a look at the gateway failed, and changes nothing", zap.String("notice_id", entry.ID), zap.Error(err))
				}
			})
		}
	}
	return nil
}

// pacer bounds a process's reads of the gateway across passes, and backs them off when it throttles or fails.
type pacer struct {
	slots chan struct{}

	mu       sync.Mutex
	failures int
	pause    time.Duration
	resumeAt time.Time
}

func newPacer(concurrency int) *pacer { return &pacer{slots: make(chan struct{}, concurrency)} }

func (p *pacer) acquire(ctx context.Context) bool {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	p.mu.Lock()
	wait := time.Until(p.resumeAt)
	p.mu.Unlock()
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		<-p.slots
		return false
	}
}

// release reports whether err is news: a failure that did not come during a pause.
func (p *pacer) release(err error) bool {
	defer func() { <-p.slots }()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.failures, p.pause = 0, 0
		return false
	}
	p.failures++
	// Requests that were already under way must not each double the pause.
	if time.Now().Before(p.resumeAt) {
		return false
	}
	// A hold concerns every request. Another failure may concern one notice, unless it comes in a run.
	failure, classified := errors.AsType[*gateway.Error](err)
	held := classified && failure.Class == gateway.Held
	if held || p.failures >= cap(p.slots) {
		p.pause = min(max(2*p.pause, firstPause), maxPause)
		p.resumeAt = time.Now().Add(p.pause)
	}
	if held && failure.RetryAfter > p.pause {
		p.resumeAt = time.Now().Add(min(failure.RetryAfter, maxRetryAfter))
	}
	return true
}
