package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/notice"
)

// awaitPermit returns once the notice may have an attempt. Its error is River's answer for a job that may not.
// The caller calls leave in either case.
func (s *sender) awaitPermit(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry) (_ *lifecycle.Entry, _ *permit, leave func(), err error) {
	if !s.mayPost(entry) {
		return entry, s.gate.lookupPermit(), func() {}, nil
	}
	waitCtx, cancel := context.WithTimeout(ctx, lifecycle.MaxPermitWait)
	defer cancel()
	leaveLine, waited := func() {}, false
	if entry.State == notice.Pending {
		if leaveLine, waited = s.twins.join(waitCtx, entry); leaveLine == nil {
			return nil, nil, func() {}, snooze(ctx, minTwinWait, "pending: it waits behind the same text to the same number.")
		}
	}
	granted, ok := s.gate.enter(waitCtx, entry.State == notice.Pending)
	if !ok {
		return nil, nil, leaveLine, snooze(ctx, 0, "pending: it waits for the gateway to recover, or for the rate.")
	}
	if waited || granted.waited {
		// The rules are checked just before the post, and much can change during a wait.
		was := entry.State
		if entry, err = s.screen(ctx, job); err == nil && entry.State != was {
			err = startAgain(ctx)
		}
		granted.mayPost = err == nil && s.mayPost(entry)
	}
	return entry, granted, func() { granted.end(); leaveLine() }, err
}

// screen reads the notice and applies the shop's rules. It returns one that is due for an attempt.
func (s *sender) screen(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, error) {
	if job.Args.NoticeID == "" {
		return nil, errNoNoticeID
	}
	var wait time.Duration
	entry, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *lifecycle.Entry) error {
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
	case entry.Reason == notice.WaitTwin:
		if err := s.waitForTwin(ctx, job, entry); err != nil {
			return nil, err
		}
	}
	if wait := s.gate.countryHold(entry); wait > 0 {
		return nil, s.wait(ctx, job, wait, "pending: texts to its country fail for a fault of our account or sender, so it waits.")
	}
	return entry, nil
}

// applyRules stops a notice that may not be posted, and returns how long a pending one must wait.
func (s *sender) applyRules(e *lifecycle.Entry) time.Duration {
	if e.State.Closed() || e.State == notice.Unconfirmed {
		return 0
	}
	if detail, blocked := s.rules.Blocked(e.To); blocked {
		e.Stop(notice.Blocked, detail, "")
	}
	e.Expire()
	e.GiveUpIfStuck(s.gateway.Contract())
	if e.State != notice.Pending {
		return 0
	}

	now := e.Clock()
	reason, until := notice.WaitSendAfter, e.SendAfter
	if !until.After(now) {
		var quiet bool
		if until, quiet = s.rules.HoldUntil(now, e.TimeZone); !quiet {
			return 0
		}
		reason = notice.WaitQuietHours
	}
	e.Wait(reason, until)
	return until.Sub(now)
}

// mayPost is false for a notice in doubt that may only be looked for.
func (s *sender) mayPost(e *lifecycle.Entry) bool {
	if e.State == notice.Pending {
		return true
	}
	_, quiet := s.rules.HoldUntil(e.Clock(), e.TimeZone)
	return !quiet && !e.Paused && e.MayRepost(s.gateway.Contract())
}

// validFor ends the message's life in the gateway's queue at expiry or when quiet hours begin, but never before it had a chance.
func (s *sender) validFor(e *lifecycle.Entry) time.Duration {
	now, end := e.Clock(), e.Expiry()
	// Quiet hours may have begun since the rules were checked.
	if _, quiet := s.rules.QuietUntil(now, e.TimeZone); quiet {
		end = now
	} else if quiet, ok := s.rules.NextQuiet(now, e.TimeZone); ok && quiet.Before(end) {
		end = quiet
	}
	return max(end.Sub(now), policy.MinValidity)
}
