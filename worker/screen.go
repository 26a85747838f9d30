package worker

import (
	"context"
	"slices"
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
		wait, choice = s.applyRules(e)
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
	case entry.ByEmail():
		err = s.move(ctx, job, ledger.MailQueue, 0, "It is a mail, and goes to that queue.")
	case entry.InFlight():
		err = snooze(ctx, s.timeout/2, "sending: another job's attempt is in flight.")
	case entry.State == notice.Sending:
		return entry, []*gate{s.gates[s.routes.Poster(entry)]}, nil
	case wait > 0:
		err = s.wait(ctx, job, entry, wait, "pending: it waits ("+string(entry.Reason)+").")
	case s.routes.Brands[entry.Brand] == nil:
		// Its brand's queue is worked only by a process that knows the brand.
		err = s.move(ctx, job, ledger.PendingQueueOf(entry), 0, "pending: its brand is not in this process's settings.")
	case len(choice) == 0:
		err = s.passOn(ctx, job, entry, ledger.RetryQueue)
	default:
		gates, err := s.openGates(ctx, job, entry, choice)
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

// openGates returns the gates of those of a pending notice's routes that are not paused and do not hold its country.
func (s *sender) openGates(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, choice []*routing.Route) (gates []*gate, err error) {
	if queue := queueOf(s.routes, entry, choice); job.Queue != queue && !s.passedHere(job, ledger.RetryQueue) {
		return nil, s.move(ctx, job, queue, 0, "pending: it goes to the queue of its routes.")
	}
	if entry.Paused {
		return nil, nil
	}
	if entry.Reason == notice.WaitTwin {
		if err := s.waitForTwin(ctx, job, entry); err != nil {
			return nil, err
		}
	}
	var holds []time.Duration
	for _, route := range choice {
		if slices.Contains(entry.PausedRoutes, route.Name) || entry.OptOuts.Stands() && !entry.OptOuts.Allows(route.Sender()) {
			continue
		}
		if hold := s.gates[route].countryHold(entry); hold > 0 {
			holds = append(holds, hold)
		} else {
			gates = append(gates, s.gates[route])
		}
	}
	if len(gates) == 0 && len(holds) > 0 {
		return nil, snooze(ctx, slices.Min(holds), "pending: texts to its country fail for a fault of our account or sender, so it waits.")
	}
	return gates, nil
}
