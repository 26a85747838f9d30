package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// catchUpPoll is how often a replica looks for more to do in a catch-up.
const catchUpPoll = time.Second

// slowAccount is how long all brands wait for an account that is still being read, because its log may show that this ledger is a copy.
const slowAccount = time.Minute

// dayBefore is how far before the mark the log is searched for a sender's strays. Any there show that another app shares the sender.
const dayBefore = 24 * time.Hour

// catchUp closes the open gap by reading the logs of this replica's accounts. Replicas share that work.
type catchUp struct {
	*reconciler
	home  home.Store
	sieve lookup.Sieve
	// readers holds the accounts that a goroutine of this process is reading.
	readers sync.Map
}

func (c *catchUp) run(ctx context.Context) {
	var reading sync.WaitGroup
	defer reading.Wait()
	complaint := rate.Sometimes{Interval: time.Minute}
	complain := func(err error) {
		if err != nil && ctx.Err() == nil {
			complaint.Do(func() { c.Log.Warn("the catch-up could not use the ledger, and tries again", zap.Error(err)) })
		}
	}
	for pause(ctx, catchUpPoll) {
		if c.Standing().Halt != notice.WaitCatchingUp {
			continue
		}
		try, due, err := c.home.Due(ctx, c.timing.CatchUpWait())
		if complain(err); !due {
			continue
		}
		for _, a := range c.accounts {
			if _, busy := c.readers.LoadOrStore(a, true); !busy {
				reading.Go(func() {
					defer c.readers.Delete(a)
					complain(c.read(ctx, a, try))
					complain(c.release(ctx, try))
				})
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// release lets each brand go on whose accounts have all been read.
func (c *catchUp) release(ctx context.Context, try home.CatchUp) error {
	readings, err := c.home.Readings(ctx)
	if err != nil {
		return err
	}
	var unread routing.Account
	for _, a := range c.accounts {
		i := slices.IndexFunc(readings, func(r home.Reading) bool { return r.Account == a.name() })
		if i >= 0 && readings[i].Done {
			continue
		}
		if unread = append(unread, a.routes...); (i < 0 || readings[i].Problem == "") && try.Age < slowAccount {
			return nil
		}
	}
	brands := slices.DeleteFunc(c.Routes.BrandNames(), func(brand string) bool {
		return slices.ContainsFunc(c.Routes.Brands[brand], func(route *routing.Route) bool { return slices.Contains(unread, route) })
	})
	if len(brands) == 0 {
		return nil
	}
	return c.home.Release(ctx, try, brands)
}

// gapLog is one account's log, as far as it has been read.
type gapLog struct {
	*catchUp
	home.Reading
	account *account
	log     *lookup.Account
	try     home.CatchUp
	// adoptable is set once a stray has matched a pending notice.
	adoptable bool
}

// errTryOver ends the reading for a try that has been given up.
var errTryOver = errors.New("the catch-up has begun again")

// read goes on with an account's log, unless another replica does. A failure of the gateway is stored, and is no error.
func (c *catchUp) read(ctx context.Context, a *account, try home.CatchUp) error {
	reading, claimed, err := c.home.Claim(ctx, try, a.name(), c.lease())
	if !claimed {
		return err
	}
	g := &gapLog{catchUp: c, Reading: reading, account: a, log: &lookup.Account{Routes: a.routes}, try: try}
	failedBefore := g.Problem != ""
	unread, err := blame(g.readOn(ctx))
	switch {
	case errors.Is(err, errTryOver):
		return nil
	case errors.Is(unread, errors.ErrUnsupported) && try.Forgot == home.ByTimeline && !try.ByPerson:
		return c.home.Move(ctx, try, home.WithoutLog)
	case errors.Is(unread, errors.ErrUnsupported):
		g.Done = true
	case unread != nil && ctx.Err() == nil:
		if failedBefore && g.Problem != "" {
			g.Cursor = "" // The read has failed twice, so the cursor may have expired.
		} else {
			c.Log.Warn("the catch-up cannot read the gateway's log, so its brands wait", zap.String("route", a.routes[0].Name), zap.Error(unread))
		}
		g.Problem = unread.Error()
	}
	// The claim is given back even while this process stops, so that the next one need not wait for it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	_, saveErr := c.home.Advance(ctx, try, g.Reading, g.adoptable, 0)
	return errors.Join(err, saveErr)
}

// lease is how long a claim on a log lasts, which is longer than most pages take. If it lapses, two replicas only read the same pages.
func (c *catchUp) lease() time.Duration { return c.timing.LookupTimeout() }

func (g *gapLog) readOn(ctx context.Context) error {
	since := g.try.Mark.Add(-lifecycle.ClockMargin)
	if err := g.sieve.LearnSenders(ctx, g.log, since); err != nil {
		return err
	}
	if !g.DayBefore {
		if err := g.pages(ctx, since, g.takeGap); err != nil {
			return err
		}
		g.DayBefore = true
	}
	if len(g.Late) > 0 {
		if err := g.pages(ctx, g.try.Mark.Add(-dayBefore), g.takeDayBefore); err != nil {
			return err
		}
	}
	if len(g.Late) > 0 {
		return cmp.Or(g.home.Move(ctx, g.try, home.Outrun), errTryOver)
	}
	// Replies come last, because a copy must not read them.
	if err := g.account.readRepliesTo(ctx, g.try.Until, true); err != nil {
		return err
	}
	g.Done, g.Problem = true, ""
	return nil
}

func (g *gapLog) takeGap(stray lookup.Unowned) {
	inState := func(is func(notice.State) bool) bool {
		return slices.ContainsFunc(stray.Fitting, func(e *lifecycle.Entry) bool { return is(e.State) })
	}
	g.Strays++
	if inState(notice.State.InDoubt) {
		return // The ledger knows of that post.
	}
	g.adoptable = g.adoptable || inState(func(state notice.State) bool { return state == notice.Pending })
	if sender := senderOf(stray); !g.try.ByPerson && stray.CreatedAt.After(g.try.Mark.Add(lifecycle.ClockMargin)) && !slices.Contains(g.Late, sender) {
		g.Late = append(g.Late, sender)
	}
}

func (g *gapLog) takeDayBefore(stray lookup.Unowned) {
	// A stray from near the mark, or one that fits a notice, may be our own, and so is no sign of another app.
	if stray.CreatedAt.Before(g.try.Mark.Add(-lifecycle.ClockMargin)) && len(stray.Fitting) == 0 {
		g.Late = slices.DeleteFunc(g.Late, func(sender string) bool { return sender == senderOf(stray) })
	}
}

// senderOf names the stray's sender. All the numbers of a pool count as one.
func senderOf(stray lookup.Unowned) string { return cmp.Or(stray.Sender.Service, stray.Sender.From) }

// pages takes each stray since that time, and stores its place after each page.
func (g *gapLog) pages(ctx context.Context, since time.Time, take func(lookup.Unowned)) error {
	return eachPage(ctx, g.account.routes.Gateway(), since, &g.Cursor, func(page []gateway.Logged) (more bool, err error) {
		unowned, err := g.sieve.Sift(ctx, g.log, page)
		if err != nil {
			return false, err
		}
		for _, message := range unowned {
			if message.Ours && !message.Automatic && (len(message.Fitting) > 0 || !g.sieve.ToCanary(message.Logged)) {
				take(message)
			}
		}
		g.Messages, g.Problem = g.Messages+int64(len(page)), ""
		stands, err := g.home.Advance(ctx, g.try, g.Reading, g.adoptable, g.lease())
		if err == nil && !stands {
			err = errTryOver
		}
		return !g.DayBefore || len(g.Late) > 0, err
	})
}

// logPageSize is how many messages make a page of a gateway that has no pages of its own.
const logPageSize = 1000

// eachPage reads the log on from the cursor, which names the page that visit is given, until visit wants no more.
// Without a gateway.LogPager, a read that is interrupted starts again.
func eachPage(ctx context.Context, from gateway.Gateway, since time.Time, cursor *string, visit func([]gateway.Logged) (more bool, err error)) error {
	if pager, paged := from.(gateway.LogPager); paged {
		for {
			var page []gateway.Logged
			var next string
			if err := lookup.Retry(ctx, func(ctx context.Context) (err error) {
				page, next, err = pager.LogPage(ctx, "", since, *cursor)
				return err
			}); err != nil {
				return fromGateway(err)
			}
			more, err := visit(page)
			if err != nil {
				return err
			}
			if *cursor = next; next == "" || !more {
				*cursor = ""
				return nil
			}
		}
	}
	var page []gateway.Logged
	var visitErr error
	err := from.Log(ctx, since, func(message gateway.Logged) error {
		if page = append(page, message); len(page) == logPageSize {
			_, visitErr = visit(page)
			page = nil
		}
		return visitErr
	})
	if visitErr != nil || err != nil {
		return cmp.Or(visitErr, fromGateway(err))
	}
	_, err = visit(page)
	return err
}
