package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/internal/worklist"
	"github.com/sendonce/sendonce/notice"
)

const (
	sweepBatch = 5000
	// scanPages bounds a pass's reading of a huge backlog. The next pass goes on from there.
	scanPages  = 10
	eraseBatch = 1000
	// repairConcurrency is high because concurrent writes share a statement.
	repairConcurrency = 100
)

// sweepOverdue takes over from attempts and jobs whose process has died.
func (r *reconciler) sweepOverdue(ctx context.Context) error {
	strays, err := worklist.Of(r.Ledger).Overdue(ctx, sweepBatch)
	if err != nil {
		return err
	}
	return r.repairAll(ctx, strays)
}

// sweepPending finds the pending notices that have expired or lost their job. It needs no
// send job to run, so it works while sending is paused or held.
func (r *reconciler) sweepPending(ctx context.Context, until time.Time) error {
	for range scanPages {
		strays, next, err := worklist.Of(r.Ledger).ScanPending(ctx, worklist.Scan{After: r.scanned.Load(), Limit: sweepBatch})
		if err != nil {
			return err
		}
		r.scanned.Store(next)
		if err := r.repairAll(ctx, strays); err != nil || next == 0 || time.Now().After(until) {
			return err
		}
	}
	return nil
}

func (r *reconciler) repairAll(ctx context.Context, strays []worklist.Stray) error {
	repairs := groupOf(repairConcurrency)
	for _, stray := range strays {
		repairs.Go(func() error { return r.repair(ctx, stray) })
	}
	return repairs.Wait()
}

func (r *reconciler) repair(ctx context.Context, stray worklist.Stray) error {
	read, err := r.Ledger.Load(ctx, stray.ID)
	ctx, span := r.Tracer.Follow(ctx, "reconcile", read)
	defer span.End()
	if err == nil && read.State == notice.Pending && read.MustLookInGap() && read.Expired() {
		read, err = r.settleGap(ctx, read)
	}
	if unread, err := blame(err); unread != nil || err != nil {
		return err
	}
	entry, err := r.Ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		if e.JobID == stray.JobID {
			e.StopIfUnwanted(stray.Canceled)
			e.GiveUpIfOverdue()
		}
		return nil
	})
	if tracing.Note(ctx, entry); err != nil || entry.State != notice.Pending || entry.JobID != stray.JobID || !stray.Jobless {
		return unlessLocked(err)
	}
	r.Log.Info("a pending notice has no live job, and gets a new one", zap.String("notice_id", entry.ID), tracing.Field(ctx))
	return rivertable.Of(r.Ledger).NewJob(ctx, entry, rivertable.PendingQueueOf(entry), entry.JobBackoff())
}

// endQuietWaits releases the notices that wait for quiet hours which the shop has since removed or shortened.
func (r *reconciler) endQuietWaits(ctx context.Context, until time.Time) error {
	waits, err := worklist.Of(r.Ledger).QuietWaits(ctx)
	for _, wait := range waits {
		shortened := slices.ContainsFunc(wait.Numbers, func(to string) bool {
			end, _ := r.Rules.For(to).HoldUntil(time.Now(), wait.TimeZone)
			return end.Before(wait.Until)
		})
		// The margin covers a clock that is ahead of Postgres's. A wait that is nearly over ends by itself.
		if !shortened || time.Until(wait.Until) < time.Minute {
			continue
		}
		for woken := sweepBatch; err == nil && woken == sweepBatch && time.Now().Before(until); {
			woken, err = worklist.Of(r.Ledger).EndWait(ctx, wait, sweepBatch)
		}
	}
	return err
}

func (r *reconciler) eraseOld(ctx context.Context, until time.Time) error {
	for {
		erased, err := customer.Of(r.Ledger).EraseOld(ctx, r.Retain, eraseBatch)
		if err != nil || erased < eraseBatch || time.Now().After(until) {
			return err
		}
	}
}

// prune drops what no rule reads any more. That scans whole tables, so it is done only now and then.
func (r *reconciler) prune(ctx context.Context) (err error) {
	r.pruning.Do(func() {
		err = errors.Join(r.Ledger.ForgetCounts(ctx), home.Of(r.Ledger).ForgetGaps(ctx, r.timing.ExpireAfter))
	})
	return err
}
