package reconcile

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

type visitor func(*account, context.Context, *lifecycle.Entry) error

// claimer takes the next few notices for that long. It returns none when none is left.
type claimer func(limit int, lease time.Duration) ([]*lifecycle.Entry, error)

// followUp calls visit for the closed notices that are due for the task, until none is left or time is up.
func (a *account) followUp(ctx context.Context, until time.Time, task lifecycle.Task, visit visitor) error {
	return a.visitClaimed(ctx, until, a.polls, visit, func(limit int, lease time.Duration) ([]*lifecycle.Entry, error) {
		return a.Ledger.ClaimFollowUps(ctx, task, a.claims, limit, lease)
	})
}

// visitClaimed returns the ledger's errors. The gateway's only set the pace.
func (a *account) visitClaimed(ctx context.Context, until time.Time, pace *pacer, visit visitor, claim claimer) error {
	var visits group
	starting, cancel := context.WithDeadline(ctx, until)
	defer cancel()

	for starting.Err() == nil {
		// A claim that comes to nothing lapses in time for the next pass.
		due, err := claim(2*cap(pace.slots), a.timing.ReconcileEvery*3/4)
		if err != nil || len(due) == 0 {
			return errors.Join(err, visits.Wait())
		}
		for _, entry := range due {
			if !pace.acquire(starting) {
				return visits.Wait()
			}
			visits.Go(func() error {
				unread, err := blame(visit(a.readerOf(entry), ctx, entry))
				if pace.release(unread) && ctx.Err() == nil {
					a.Log.Warn("a look at the gateway failed, and changes nothing", zap.String("notice_id", entry.ID), zap.Error(unread))
				}
				if err != nil {
					return fmt.Errorf("notice %s: %w", entry.ID, err)
				}
				return nil
			})
		}
	}
	return visits.Wait()
}

// pacer bounds a process's reads of the gateway across passes, and backs them off when it throttles or fails.
type pacer struct {
	slots chan struct{}

	mu      sync.Mutex
	backoff flow.ReadBackoff
}

func newPacer(concurrency int) *pacer {
	return &pacer{slots: make(chan struct{}, concurrency), backoff: flow.ReadBackoff{Run: concurrency}}
}

func (p *pacer) acquire(ctx context.Context) bool {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	p.mu.Lock()
	wait := time.Until(p.backoff.ResumeAt())
	p.mu.Unlock()
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		<-p.slots
		return false
	}
}

// release reports whether err is a new failure, and not one that came while reads were paused.
func (p *pacer) release(err error) bool {
	defer func() { <-p.slots }()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.backoff.End(time.Now(), err)
}
