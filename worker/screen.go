package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// unconfiguredPoll is long, because a process that starts with new settings wakes these jobs.
const unconfiguredPoll = 10 * time.Minute

// screen reads the notice and applies the shop's rules. It returns one that is due for an attempt,
// with the gates of the routes that may make it, in order of preference. During a pause, or at the daily limit, there are none.
func (s *sender) screen(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, []*gate, error) {
	if job.Args.NoticeID == "" {
		return nil, nil, errNoNoticeID
	}
	var wait time.Duration
	var choice []*routing.Route
	read, err := s.load(ctx, job)
	if err != nil {
		return nil, nil, err
	}
	entry, err := s.ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		if e.Halt != "" {
			return nil
		}
		e.CloseIfSilent()
		e.FollowParcel()
		if wait, choice = s.channels[e.Channel].applyRules(e); len(choice) > 0 {
			wait = e.AwaitTurn()
		}
		if wait > 0 || e.State != notice.Pending || e.AutoResend == 0 {
			return nil
		}
		chain, err := s.ledger.Chain(ctx, e.ID)
		if err == nil {
			wait = e.WaitOutSuspension(chain)
		}
		return err
	})
	tracing.Note(ctx, entry)
	switch {
	case err != nil:
		err = s.unread(ctx, job, err)
	case entry.State.Closed() || entry.State == notice.Unconfirmed:
		if entry.Withdraws {
			s.followParcel(ctx, entry)
		}
		err = ended(ctx, job, entry)
	case entry.Halt != "" && entry.State == notice.Pending && entry.Traits().Queue == "":
		return entry, nil, nil
	case entry.Halt != "" || entry.Gap != nil && !entry.Unrendered():
		// A job on a queue that brands share must not keep its worker.
		err = snooze(ctx, 2*pausePoll, string(entry.State)+": the database may have forgotten a post, so it waits.")
	case entry.InFlight() || entry.State == notice.Sending && !entry.Traits().HasLog:
		err = snooze(ctx, cmp.Or(entry.Traits().Renewal, s.timeout/2), "sending: another job's attempt is in flight.")
	case entry.State == notice.Sending:
		return entry, []*gate{s.gates[s.routes.Poster(entry)]}, nil
	case wait > 0:
		err = s.wait(ctx, job, entry, wait, "pending: it waits ("+cmp.Or(string(entry.Reason), "behind an earlier text to the same phone")+").")
	case s.routes.Brands[entry.Brand] == nil && entry.Traits().Queue == "":
		// Its brand's queue is worked only by a process that knows the brand.
		err = s.move(ctx, job, rivertable.PendingQueueOf(entry), 0, "pending: its brand is not in this process's settings.")
	case len(choice) == 0:
		err = s.passOn(ctx, job, entry, cmp.Or(entry.Traits().Queue, rivertable.RetryQueue))
	default:
		gates, err := s.channels[entry.Channel].openGates(ctx, job, entry, choice)
		if err == nil {
			gates, err = s.withinDailyLimit(ctx, job, entry, gates)
		}
		return entry, gates, err
	}
	return nil, nil, err
}

// load reads the job's notice, and has it look itself up if the database may have forgotten a post of it.
func (s *sender) load(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, error) {
	read, err := s.ledger.LoadToSend(ctx, job.Args.NoticeID)
	if err != nil {
		return nil, s.unread(ctx, job, err)
	}
	tracing.Note(ctx, read)
	// A text is looked up by its words, so one that lacks its template waits for that first.
	if !read.MustLookInGap() || read.State == notice.Unconfirmed || read.InFlight() || read.Traits().HasLog && !s.render(read) && !read.Expired() {
		return read, nil
	}
	turn, cancel := context.WithTimeout(ctx, lifecycle.MaxPermitWait/2)
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()
	switch read, err = s.gaps.Settle(turn, read); {
	case errors.Is(err, lookup.ErrUnread):
		return nil, snooze(ctx, pausePoll, "It must look itself up in the gateway's log first, which could not be read.")
	case err != nil:
		return nil, s.unread(ctx, job, err)
	}
	return read, nil
}

// followParcel has the parcel's other notices read as withdrawn or replaced at once. If that fails, their own jobs or the reconciler see to it.
func (s *sender) followParcel(ctx context.Context, e *lifecycle.Entry) {
	if err := s.ledger.FollowParcel(ctx, e); err != nil && ctx.Err() == nil {
		s.log.Warn("the other notices about the parcel were not updated yet", zap.String("notice_id", e.ID), tracing.Field(ctx), zap.Error(err))
	}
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
	return s.move(ctx, job, rivertable.PendingQueueOf(entry), unconfiguredPoll, "pending: "+entry.Detail+".")
}

// passedHere reports whether the job is on this replica's own part of that queue.
func (s *sender) passedHere(job *river.Job[args], shared string) bool {
	return job.Queue == installation.OwnQueue(shared, s.replica)
}
