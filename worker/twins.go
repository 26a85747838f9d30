package worker

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const (
	minTwinWait = 100 * time.Millisecond
	// maxTwinWait is under five seconds, past which River leaves a snoozed job to its slower scheduler.
	maxTwinWait = 4 * time.Second
)

// waitForTwin returns nil if no twin is in doubt, and else River's answer. A young doubt
// is likely to end in a moment, so the job comes back the sooner the younger it is.
func (s *sender) waitForTwin(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry) error {
	age, inDoubt, err := s.ledger.TwinDoubtAge(ctx, entry)
	if err == nil && inDoubt && entry.Reason != notice.WaitTwin {
		_, err = s.ledger.Change(ctx, entry.ID, func(e *lifecycle.Entry) error {
			e.Wait(notice.WaitTwin, e.ReadyAt)
			return nil
		})
	}
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	if !inDoubt {
		return nil
	}
	return snooze(ctx, min(max(age/4, minTwinWait), maxTwinWait), "pending: the same text to the same number is in doubt, and this one waits for it.")
}
