package worker

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// pausePoll is how often a job that waits out a pause reads its notice again.
const pausePoll = time.Second

// awaitPermit returns once the job's notice may have an attempt. Its error is River's answer for a job that may not.
// The caller calls leave in either case.
func (s *sender) awaitPermit(ctx context.Context, job *river.Job[args]) (_ *lifecycle.Entry, _ *permit, leave func(), err error) {
	waitCtx, cancel := context.WithTimeout(ctx, lifecycle.MaxPermitWait)
	defer cancel()
	leaveLine, waited := func() {}, false

	entry, gates, err := s.screen(ctx, job)
	// A paused job keeps its worker, so that River fetches no more and the backlog lies untouched.
	for ; err == nil && len(gates) == 0; entry, gates, err = s.screen(ctx, job) {
		if !sleep(waitCtx, s.running, pausePoll) {
			return nil, nil, leaveLine, snooze(ctx, 0, "pending: sending is paused.")
		}
	}
	switch {
	case err != nil:
		return nil, nil, leaveLine, err
	case !s.mayPost(entry):
		return entry, gates[0].lookupPermit(), leaveLine, nil
	case entry.State == notice.Pending:
		if leaveLine, waited = s.twins.join(waitCtx, entry); leaveLine == nil {
			return nil, nil, func() {}, snooze(ctx, minTwinWait, "pending: it waits behind the same text to the same number.")
		}
	}
	granted, ok := admit(waitCtx, entry, gates)
	if !ok {
		s.keepText(ctx, entry)
		return nil, nil, leaveLine, snooze(ctx, 0, "pending: it waits for the gateway to recover, or for the rate.")
	}
	if waited || granted.waited {
		// The rules are checked just before the post, and much can change during a wait.
		was := entry.State
		if entry, gates, err = s.screen(ctx, job); err == nil && (entry.State != was || !slices.Contains(gates, granted.gate)) {
			err = startAgain(ctx)
		}
		granted.mayPost = err == nil && s.mayPost(entry)
	}
	return entry, granted, func() { granted.end(); leaveLine() }, err
}

// sleep reports false if the job's wait or the service ended first.
func sleep(wait, running context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-wait.Done():
	case <-running.Done():
	}
	return false
}

// permit lets a job make one attempt.
type permit struct {
	gate    *gate
	mayPost bool
	waited  bool
	// post is nil for a lookup, and once it has ended.
	post *flow.Post
}

// report tells the route how the attempt went.
func (p *permit) report(entry *lifecycle.Entry, attempt lifecycle.Attempt, sendErr error) {
	receipt := entry.MessageID != ""
	p.gate.with(func(route *flow.Route, now time.Time) {
		if receipt {
			p.gate.lastReceipt = now
		}
		switch {
		case p.post != nil && attempt.Posts:
			route.End(now, p.post, flow.Result{
				NoticeID: entry.ID, To: entry.To, Receipt: receipt, InDoubt: entry.State.InDoubt(), Failure: gateway.Classify(sendErr),
			})
			p.post = nil
		case receipt:
			route.Found(now, entry.ID)
		}
	})
}

// end gives back a slot whose post was not reported.
func (p *permit) end() {
	if p.post != nil {
		p.gate.with(func(route *flow.Route, now time.Time) { route.End(now, p.post, flow.Result{}) })
		p.post = nil
	}
}
