package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/routing"
)

// Webhooks get lost, and some senders have none, so replies are also read from the gateway's log.

const (
	// replyIntervals is how many reconcile intervals lie between two reads of one sender's replies.
	replyIntervals = 4
	// replyPages bounds a pass's requests for one sender. The next pass goes on from there.
	replyPages = 5
	// sendersAtOnce leaves most of the pool's connections to others, as each reader may wait for the opt-outs' lock.
	sendersAtOnce = 4
	// Each read goes back over the end of the last, for a log that lists late and a clock that differs from ours.
	// It always covers replyOverlap, and as much of replyReach as its first page holds.
	replyOverlap = 5 * time.Minute
	replyReach   = 24 * time.Hour
	// hearingPatience is how long a process waits for replies before its first post, and replyPoll how often it looks for a halt to end.
	hearingPatience = time.Minute
	replyPoll       = 50 * time.Millisecond
	// endTimeout bounds the write that ends a read, which a stop waits for.
	endTimeout = 5 * time.Second
)

// readReplies reads the replies to each of the account's senders that is due.
func (a *account) readReplies(ctx context.Context, until time.Time) error {
	logs, err := a.replyLogs(ctx)
	// The pause is half an interval short, so that the read is due by the pass that should make it.
	every := a.timing.ReconcileEvery
	for _, log := range logs {
		_, failure := blame(log.readIfDue(ctx, until, replyIntervals*every-every/2, every/2))
		err = errors.Join(err, failure)
	}
	return err
}

// readRepliesTo reads all the replies up to that time of Postgres's. With insist, a page that fails is asked for again.
func (a *account) readRepliesTo(ctx context.Context, moment time.Time, insist bool) error {
	logs, err := a.replyLogs(ctx)
	// Sending waits for this, and one sender's failure must not keep another's STOPs unread.
	var reads errgroup.Group
	reads.SetLimit(sendersAtOnce)
	for _, log := range logs {
		log.insist = insist
		reads.Go(func() error { return log.readTo(ctx, moment) })
	}
	return cmp.Or(err, reads.Wait())
}

// hearFirst reads the account's replies before this process's first post, so that a STOP sent while it was down is obeyed.
func (a *account) hearFirst(ctx context.Context) {
	for _, route := range a.routes {
		defer close(a.Heard[route])
	}
	// Wait out a halt: a catch-up reads the replies itself, and a copy of the ledger must not read them.
	for a.Standing().Quiet() {
		if !pause(ctx, replyPoll) {
			return
		}
	}
	waiting, cancel := context.WithTimeout(ctx, hearingPatience)
	defer cancel()
	var started time.Time
	var everRead bool
	for {
		var err error
		if started.IsZero() {
			started, everRead, err = a.Customers.RepliesEverRead(waiting, a.replyPrefix())
		}
		if err == nil {
			err = a.readRepliesTo(waiting, started, everRead)
		}
		if unread, _ := blame(err); err == nil || unread != nil && !everRead {
			return
		}
		if !pause(waiting, time.Second) {
			if ctx.Err() == nil {
				a.Log.Warn("sending starts although replies could not be read, so a recent STOP may be missed", zap.String("route", a.routes[0].Name), zap.Error(err))
			}
			return
		}
	}
}

// replyLogs lists the account's senders. A STOP to one that has been retired counts too.
func (a *account) replyLogs(ctx context.Context) (logs []replyLog, err error) {
	uses, err := a.Customers.Uses(ctx)
	if err != nil {
		return nil, err
	}
	for _, sender := range append(uses, a.Routes.Uses()...).Senders(func(optout.Use) bool { return true }) {
		if lister, name := a.listerOf(sender); lister != nil {
			logs = append(logs, replyLog{account: a, route: name, sender: sender, lister: lister})
		}
	}
	return logs, nil
}

func (a *account) replyPrefix() string { return a.name() + " " }

// listerOf returns an adapter that lists the sender's replies, with the route whose credentials it has, or nil.
func (a *account) listerOf(sender optout.Sender) (gateway.ReplyLister, string) {
	if i := slices.Index(routing.Senders(a.routes), sender); i >= 0 {
		lister, _ := a.routes[i].Gateway.(gateway.ReplyLister)
		return lister, a.routes[i].Name
	}
	route := a.routes[0]
	if route.As == nil || !route.Sender().SameAccount(sender) {
		return nil, ""
	}
	retired, err := route.As(sender.Address())
	if err != nil {
		a.Log.Warn("the replies to a retired sender cannot be read", zap.String("route", route.Name), zap.Error(err))
		return nil, ""
	}
	lister, _ := retired.(gateway.ReplyLister)
	return lister, route.Name
}

// replyLog is the part of an account's log that one sender received.
type replyLog struct {
	*account

	route  string
	sender optout.Sender
	lister gateway.ReplyLister
	// insist is for a read that sending waits for. With many pages and a gateway that fails now and then, it might otherwise never get through.
	insist bool
}

func (l replyLog) name() string { return l.replyPrefix() + l.sender.From + " " + l.sender.Service }

// readIfDue reads the sender's replies once the pause is over, and returns errors that blame can part. A failed page does not move the position on.
func (l replyLog) readIfDue(ctx context.Context, until time.Time, pause, unfinishedPause time.Duration) error {
	reading, claimed, err := l.Customers.ClaimReplyReading(ctx, l.name(), pause, unfinishedPause)
	if !claimed {
		return err
	}
	return l.readClaimed(ctx, reading, until)
}

// readTo reads the sender's replies up to that moment. It does not wait for another reader's claim,
// which may have been left by a process that was killed, or by a commit that a crash cut off.
func (l replyLog) readTo(ctx context.Context, moment time.Time) error {
	for contested := false; ; {
		readTo, err := l.Customers.RepliesReadTo(ctx, l.name())
		if err != nil || !readTo.Before(moment) {
			return err
		}
		if contested {
			return l.readBeside(ctx, readTo, moment)
		}
		reading, claimed, err := l.Customers.ClaimReplyReading(ctx, l.name(), 0, 0)
		if contested = !claimed; claimed {
			// A clock that was set back must not keep the read from ending.
			if reading.Cursor == "" && reading.BegunAt.Before(moment) {
				moment = reading.BegunAt
			}
			err = l.readClaimed(ctx, reading, time.Now().Add(maxPass))
		}
		if err != nil {
			return err
		}
	}
}

// readBeside reads while another reader holds the claim. It stores its position only when it is done, so that it never sets that reader back.
func (l replyLog) readBeside(ctx context.Context, readTo, moment time.Time) error {
	reading := customer.ReplyReading{ReadTo: readTo, BegunAt: moment}
	for reading.ReadTo.Before(moment) {
		replies, readErr := l.read(ctx, &reading, time.Now().Add(maxPass))
		if err := cmp.Or(l.hear(ctx, replies), fromGateway(readErr)); err != nil {
			return err
		}
	}
	return l.end(ctx, l.name(), reading)
}

func (l replyLog) readClaimed(ctx context.Context, reading customer.ReplyReading, until time.Time) error {
	name, moved := l.name(), reading
	replies, readErr := l.read(ctx, &moved, until)
	if err := cmp.Or(l.hear(ctx, replies), ctx.Err()); err != nil {
		return errors.Join(err, l.end(ctx, name, reading))
	}
	if readErr != nil && !reading.Failing {
		l.Log.Warn("replies could not be read from the gateway's log; they will be once it answers", zap.String("route", l.route), zap.Error(readErr))
	}
	moved.Failing = readErr != nil
	return errors.Join(l.end(ctx, name, moved), fromGateway(readErr))
}

// end gives the claim back even while this process stops, so that the next one need not wait for it.
func (l replyLog) end(ctx context.Context, name string, reading customer.ReplyReading) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	return l.Customers.EndReplyReading(ctx, name, reading)
}

// read returns replies, newest first, and moves the reading past them.
func (l replyLog) read(ctx context.Context, reading *customer.ReplyReading, until time.Time) (replies []gateway.Reply, err error) {
	since := reading.ReadTo.Add(-replyOverlap)
	if reading.Cursor == "" {
		first, next, err := l.page(ctx, reading.ReadTo.Add(-replyReach), "")
		if err != nil {
			return nil, err
		}
		if next == "" || len(first) > 0 && first[len(first)-1].ReceivedAt.Before(since) {
			reading.ReadTo = reading.BegunAt
			return first, nil
		}
	}
	for page := 0; page < replyPages && (page == 0 || time.Now().Before(until)); page++ {
		listed, next, err := l.page(ctx, since, reading.Cursor)
		if err != nil {
			if page == 0 && reading.Failing {
				reading.Cursor = "" // The read has failed twice, so the cursor may have expired.
			}
			return replies, err
		}
		if replies, reading.Cursor = append(replies, listed...), next; next == "" {
			reading.ReadTo = reading.BegunAt
			break
		}
	}
	return replies, nil
}

func (l replyLog) page(ctx context.Context, since time.Time, cursor string) (replies []gateway.Reply, next string, err error) {
	request := func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, l.timing.LookupTimeout())
		defer cancel()
		replies, next, err = l.lister.ReplyPage(ctx, since, cursor)
		return err
	}
	if l.insist {
		err = lookup.Retry(ctx, request)
	} else {
		err = request(ctx)
	}
	return replies, next, err
}

// hear stores the replies in one commit, so that no STOP acts without the START that followed it.
func (l replyLog) hear(ctx context.Context, replies []gateway.Reply) error {
	type moment struct {
		from string
		at   int64
	}
	var heard []customer.Heard
	places := map[moment]int{}
	for _, reply := range slices.Backward(replies) {
		if !l.Rules.Hears(reply.From) && l.Customers.Reader.Read(reply).Keyword == "" {
			continue
		}
		at := moment{reply.From, reply.ReceivedAt.UnixMicro()}
		heard = append(heard, customer.Heard{Reply: reply, LogPlace: places[at]})
		places[at]++
	}
	return l.Customers.Hear(ctx, l.finder.Gateway.Contract(), heard...)
}

// tendReplies records this process's senders in the ledger, and erases old replies.
func (r *reconciler) tendReplies(ctx context.Context, until time.Time) error {
	if err := r.Customers.Remember(ctx, r.Routes.Uses(), true); err != nil {
		return err
	}
	for {
		erased, err := r.Customers.EraseOldReplies(ctx, r.Retain, eraseBatch)
		if err != nil || erased < eraseBatch || time.Now().After(until) {
			return err
		}
	}
}
