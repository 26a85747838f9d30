package worker

import (
	"cmp"
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// unconfiguredPoll is long, because a process that starts with new settings wakes these jobs.
const unconfiguredPoll = 10 * time.Minute

// screen reads the notice and applies the shop's rules. It returns one that is due for an attempt,
// with the gates of the routes that may make it, in order of preference. During a pause there are none.
func (s *sender) screen(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, []*gate, error) {
	if job.Args.NoticeID == "" {
		return nil, nil, errNoNoticeID
	}
	var wait time.Duration
	var choice []*routing.Route
	entry, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *lifecycle.Entry) error {
		e.CloseIfSilent()
		wait, choice = s.channels[e.Channel].applyRules(e)
		if wait > 0 || e.State != notice.Pending || e.AutoResend == 0 {
			return nil
		}
		chain, err := s.ledger.Chain(ctx, e.ID)
		if err == nil {
			wait = e.WaitOutSuspension(chain)
		}
		return err
	})
	switch {
	case err != nil:
		err = s.unread(ctx, job, err)
	case entry.State.Closed() || entry.State == notice.Unconfirmed:
		err = ended(ctx, entry)
	case entry.InFlight() || entry.State == notice.Sending && !entry.Traits().HasLog:
		err = snooze(ctx, cmp.Or(entry.Traits().Renewal, s.timeout/2), "sending: another job's attempt is in flight.")
	case entry.State == notice.Sending:
		return entry, []*gate{s.gates[s.routes.Poster(entry)]}, nil
	case wait > 0:
		err = s.wait(ctx, job, entry, wait, "pending: it waits ("+string(entry.Reason)+").")
	case s.routes.Brands[entry.Brand] == nil && entry.Traits().Queue == "":
		// Its brand's queue is worked only by a process that knows the brand.
		err = s.move(ctx, job, ledger.PendingQueueOf(entry), 0, "pending: its brand is not in this process's settings.")
	case len(choice) == 0:
		err = s.passOn(ctx, job, entry, cmp.Or(entry.Traits().Queue, ledger.RetryQueue))
	default:
		gates, err := s.channels[entry.Channel].openGates(ctx, job, entry, choice)
		return entry, gates, err
	}
	return nil, nil, err
}

// passOn answers for a notice that this replica's settings cannot serve. Its job visits each other replica in turn, on that
// replica's own part of the shared queue. Once all have lacked something, it waits.
func (s *sender) passOn(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, shared string) error {
	var after string
	if s.passedHere(job, shared) {
		after = job.Queue
	}
	switch next, err := installation.Of(s.ledger).NextOwnQueue(ctx, shared, s.replica, after); {
	case err != nil:
		return s.ledgerDown(ctx, job, err)
	case next != "":
		return s.move(ctx, job, next, 0, "pending: "+entry.Detail+". Another replica tries it next.")
	}
	return s.move(ctx, job, ledger.PendingQueueOf(entry), unconfiguredPoll, "pending: "+entry.Detail+".")
}

// passedHere reports whether the job is on this replica's own part of that queue.
func (s *sender) passedHere(job *river.Job[args], shared string) bool {
	return job.Queue == installation.OwnQueue(shared, s.replica)
}
