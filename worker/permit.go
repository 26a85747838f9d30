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
func (s *sender) awaitPermit(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, *permit, error) {
	wait, cancel := context.WithTimeout(ctx, lifecycle.MaxPermitWait)
	defer cancel()

	entry, gates, err := s.screen(ctx, job)
	// A paused job keeps its worker, so that River fetches no more and the backlog lies untouched.
	for ; err == nil && (len(gates) == 0 || s.unheard(entry) != nil || s.awaitsOutbox(entry)); entry, gates, err = s.screen(ctx, job) {
		select {
		case <-s.unheard(entry):
			continue
		case <-time.After(pausePoll):
			continue
		case <-wait.Done():
		case <-s.running.Done():
		}
		return nil, nil, snooze(ctx, 0, "pending: sending is paused, is at its daily limit, or waits for the gateway's log or the outbox to be read.")
	}
	if err != nil {
		return nil, nil, err
	}
	granted, err := s.channels[entry.Channel].admit(ctx, wait, job, entry, gates)
	if err != nil || !granted.waited {
		return entry, granted, err
	}

	// The rules are checked just before the post, and much can change during a wait.
	was, passed := entry.State, false
	defer func() {
		if !passed {
			granted.end()
		}
	}()
	if entry, gates, err = s.screen(ctx, job); err != nil {
		return nil, nil, err
	}
	if entry.State != was || !slices.Contains(gates, granted.gate) {
		return nil, nil, startAgain(ctx)
	}
	granted.mayPost, passed = s.mayPost(entry), true
	return entry, granted, nil
}

// unheard returns what a text must wait for until its brand's replies have been read since this process started, or nil.
func (s *sender) unheard(e *lifecycle.Entry) <-chan struct{} {
	for _, route := range s.routes.Brands[e.Brand] {
		select {
		case <-s.heard[route]:
		default:
			if e.Traits().ToPhone {
				return s.heard[route]
			}
		}
	}
	return nil
}

// awaitsOutbox reports whether the notice's withdrawal, or later news of its parcel, may still lie in the outbox after a stop.
func (s *sender) awaitsOutbox(e *lifecycle.Entry) bool {
	return e.State == notice.Pending && e.Parcel != "" && s.outboxSwept != nil && !s.outboxSwept(e.Era)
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

	// The channel says who makes the attempt, and how.
	contract gateway.Contract
	send     sendFunc
	cleanups []func()
}

// atEnd has end call that.
func (p *permit) atEnd(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }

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
				NoticeID: entry.ID, To: entry.Destination(), Receipt: receipt, InDoubt: entry.State.InDoubt(), Failure: gateway.Classify(sendErr),
			})
			p.post = nil
		case receipt:
			route.Found(now, entry.ID)
		}
	})
}

// end gives back a slot whose post was not reported, and whatever else the permit holds.
func (p *permit) end() {
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
	p.cleanups = nil
	if p.post != nil {
		p.gate.with(func(route *flow.Route, now time.Time) { route.End(now, p.post, flow.Result{}) })
		p.post = nil
	}
}
