package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/internal/worklist"
)

type visitor func(*account, context.Context, *lifecycle.Entry) error

// claimer takes the next few notices for that long. It returns none when none is left.
type claimer func(limit int, lease time.Duration) ([]*lifecycle.Entry, error)

// followUp calls visit for the closed notices that are due for the task, until none is left or time is up.
func (a *account) followUp(ctx context.Context, until time.Time, task lifecycle.Task, visit visitor) error {
	return a.visitClaimed(ctx, until, a.polls, visit, func(limit int, lease time.Duration) ([]*lifecycle.Entry, error) {
		return worklist.Of(a.Ledger).ClaimFollowUps(ctx, task, a.claims, limit, lease)
	})
}

// visitClaimed returns the ledger's errors. The gateway's only set the pace.
func (a *account) visitClaimed(ctx context.Context, until time.Time, pace *lookup.Pacer, visit visitor, claim claimer) error {
	var visits group
	starting, cancel := context.WithDeadline(ctx, until)
	defer cancel()

	for starting.Err() == nil {
		// A claim that comes to nothing lapses in time for the next pass.
		due, err := claim(2*pace.Width(), a.timing.ReconcileEvery*3/4)
		if err != nil || len(due) == 0 {
			return errors.Join(err, visits.Wait())
		}
		for _, entry := range due {
			if !pace.Acquire(starting) {
				return visits.Wait()
			}
			visits.Go(func() error {
				ctx, span := a.Tracer.Follow(ctx, "reconcile", entry)
				defer span.End()
				unread, err := blame(visit(a.readerOf(entry), ctx, entry))
				tracing.Fail(ctx, errors.Join(unread, err))
				if pace.Release(unread) && ctx.Err() == nil {
					a.Log.Warn("a look at the gateway failed, and changes nothing", zap.String("notice_id", entry.ID), tracing.Field(ctx), zap.Error(unread))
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
