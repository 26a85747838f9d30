package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// awaitPermit returns once the notice may have an attempt. Its error is River's answer for a job that may not.
func (s *sender) awaitPermit(ctx context.Context, job *river.Job[args]) (*ledger.Entry, *permit, error) {
	entry, err := s.screen(ctx, job)
	if err != nil {
		return nil, nil, err
	}
	if !s.mayPost(entry) {
		return entry, s.gate.lookupPermit(), nil
	}
	permit, ok := s.gate.enter(ctx, entry.State == notice.Pending)
	if !ok {
		return nil, nil, snooze(ctx, 0, "pending: it waits for the gateway to recover, or for its turn.")
	}
	if permit.waited {
		// The rules are checked just before the post, and much can change during a wait.
		was := entry.State
		if entry, err = s.screen(ctx, job); err == nil && entry.State != was {
			err = snooze(ctx, 0, "The notice changed meanwhile, so the job starts again.")
		}
		if err != nil {
			permit.end()
			return nil, nil, err
		}
		permit.mayPost = s.mayPost(entry)
	}
	return entry, permit, nil
}

// screen reads the notice and applies the shop's rules. It returns one that is due for an attempt.
func (s *sender) screen(ctx context.Context, job *river.Job[args]) (*ledger.Entry, error) {
	if job.Args.NoticeID == "" {
		return nil, errNoNoticeID
	}
	var wait time.Duration
	entry, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *ledger.Entry) error {
		wait = s.applyRules(e)
		return nil
	})
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return nil, cancelJob(ctx, "unknown: the ledger has no notice with this id, so nothing was sent.")
	case err != nil:
		return nil, s.ledgerDown(ctx, job, err)
	case entry.State.Closed() || entry.State == notice.Unconfirmed:
		return nil, ended(ctx, entry)
	case entry.InFlight():
		return nil, snooze(ctx, s.timeout/2, "sending: another job's attempt is in flight.")
	case wait > 0:
		return nil, s.wait(ctx, job, wait, "pending: it waits for "+string(entry.Reason)+".")
	case entry.State == notice.Pending && (entry.Paused || job.Queue != ledger.SendQueue):
		return nil, s.wait(ctx, job, 0, "pending: it waits for the send queue, which may be paused.")
	}
	return entry, nil
}

// applyRules stops a notice that may not be posted, and returns how long a pending one must wait.
func (s *sender) applyRules(e *ledger.Entry) time.Duration {
	if e.State.Closed() || e.State == notice.Unconfirmed {
		return 0
	}
	if detail, blocked := s.rules.Blocked(e.To); blocked {
		e.Stop(notice.Blocked, detail, "")
	}
	e.Expire(s.rules.ExpireAfter)
	e.GiveUpIfStuck(s.contract)
	if e.State != notice.Pending {
		return 0
	}

	now := e.Clock()
	reason, until := notice.WaitSendAfter, e.SendAfter
	if !until.After(now) {
		var quiet bool
		if until, quiet = s.rules.QuietUntil(now, e.TimeZone); !quiet {
			return 0
		}
		reason = notice.WaitQuietHours
	}
	e.Wait(reason, until)
	return until.Sub(now)
}

// mayPost is false for a notice in doubt that may only be looked for.
func (s *sender) mayPost(e *ledger.Entry) bool {
	if e.State == notice.Pending {
		return true
	}
	_, quiet := s.rules.QuietUntil(e.Clock(), e.TimeZone)
	return !quiet && !e.Paused && e.MayRepost(s.contract)
}

// validFor ends the message's life in the gateway's queue at expiry or when quiet hours begin.
func (s *sender) validFor(e *ledger.Entry) time.Duration {
	now, end := e.Clock(), e.Expiry(s.rules.ExpireAfter)
	// Quiet hours may have begun since the rules were checked.
	if _, quiet := s.rules.QuietUntil(now, e.TimeZone); quiet {
		end = now
	} else if quiet, ok := s.rules.NextQuiet(now, e.TimeZone); ok && quiet.Before(end) {
		end = quiet
	}
	return max(end.Sub(now), time.Second)
}

func (s *sender) waitForTwin(ctx context.Context, job *river.Job[args]) error {
	var wait time.Duration
	if _, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *ledger.Entry) error {
		wait = e.WaitForTwin()
		return nil
	}); err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	return snooze(ctx, wait, "pending: the same text to the same number is in doubt, and this one waits for it.")
}
