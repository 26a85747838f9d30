package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/internal/worklist"
	"github.com/sendonce/sendonce/notice"
)

const (
	// pollBatch bounds the polls that one pass sets out to make. Its pages also settle any others that they show.
	pollBatch = 20000
	// pageTries is how many scans in a row must fail before their messages are fetched one by one.
	pageTries = 3
)

// learnOutcomes finds the statuses that no callback brought, and the prices, which none brings.
// It reads pages of the log where that takes fewer requests, and fetches what they leave.
func (a *account) learnOutcomes(ctx context.Context, until time.Time) error {
	var left []string
	if _, err := a.pollPages.inTurn(ctx, until, func() (err error) {
		left, err = a.pollByPage(ctx)
		return err
	}); err != nil {
		return err
	}
	return a.visitClaimed(ctx, a.afterPages(until), a.polls, (*account).poll, func(limit int, lease time.Duration) (due []*lifecycle.Entry, err error) {
		for len(left) > 0 && len(due) == 0 && err == nil {
			next := min(limit, len(left))
			due, err = worklist.Of(a.Ledger).ClaimPolls(ctx, left[:next], lease)
			left = left[next:]
		}
		return due, err
	})
}

// pollByPage returns the ids of the messages that are due and that no page showed.
func (a *account) pollByPage(ctx context.Context) (left []string, err error) {
	if due, err := worklist.Of(a.Ledger).Polls(ctx, a.claims, 0, 1); err != nil || len(due) == 0 {
		return nil, err
	}
	// Polls that are nearly due count too, or a steady trickle would never be worth a page.
	polls, err := worklist.Of(a.Ledger).Polls(ctx, a.claims, a.timing.FirstPoll(), pollBatch)
	if err != nil {
		return nil, err
	}
	sought := make(map[string]lookup.Sought, len(polls))
	for _, poll := range polls {
		sought[poll.MessageID] = lookup.Sought{PostedAt: poll.PostedAt, Due: poll.Due}
	}
	pages := a.pollPages
	scan := lookup.Scan{Budget: &pages.budget, From: a.pagedSender(), Sought: sought, Take: func(ctx context.Context, page []gateway.Logged) (int, error) {
		return a.takePage(ctx, page, sought)
	}}
	if a.finder.Worth(scan) {
		if _, err := a.scan(ctx, ctx, pages, a.polls, scan); err != nil {
			return nil, err
		}
		pages.sampled = true
		// The log may show our messages under another sender, so after a scan that finds none, the filter by sender is switched off, or on again.
		if len(sought) == len(polls) {
			pages.allSenders = !pages.allSenders
		}
		if pages.failures > 0 && pages.failures < pageTries {
			return nil, nil
		}
	}
	for _, poll := range polls {
		if sought[poll.MessageID].Due {
			left = append(left, poll.MessageID)
		}
	}
	// One message is fetched first, to learn whether prices come late. If they do, the rest are read by the page.
	if !pages.sampled && len(left) > 0 {
		pages.sampled, left = true, left[:1]
	}
	return left, nil
}

// pagedSender keeps another app's messages out of the pages. It is empty unless all the account's routes post from one sender.
func (a *account) pagedSender() string {
	from := a.finder.Gateway.Contract().Sender.From
	if a.pollPages.allSenders || slices.ContainsFunc(a.routes, func(r *routing.Route) bool { return r.Gateway.Contract().Sender.From != from }) {
		return ""
	}
	return from
}

// takePage stores what a page says of our messages, and returns how many of them it was of use to.
func (a *account) takePage(ctx context.Context, page []gateway.Logged, sought map[string]lookup.Sought) (int, error) {
	messages := make(map[string]gateway.Logged, len(page))
	messageIDs := make([]string, len(page))
	for i, message := range page {
		messageIDs[i], messages[message.Receipt.MessageID] = message.Receipt.MessageID, message
	}
	unsettled, err := worklist.Of(a.Ledger).Unsettled(ctx, messageIDs)
	if err != nil {
		return 0, err
	}
	used := 0
	writes := groupOf(repairConcurrency)
	for _, read := range unsettled {
		receipt := messages[read.MessageID].Receipt
		if _, wanted := sought[read.MessageID]; wanted || receipt.State != read.State || receipt.Priced() && read.Cost.Price == "" {
			used++
		}
		writes.Go(func() error { return a.adoptPolled(ctx, read, messages[read.MessageID]) })
	}
	for _, messageID := range messageIDs {
		delete(sought, messageID)
	}
	return used, writes.Wait()
}

// poll fetches one message.
func (a *account) poll(ctx context.Context, read *lifecycle.Entry) error {
	// Only a LogPager is expected to state prices. Any other gateway must not be asked for one again and again.
	_, statesPrices := a.finder.Gateway.(gateway.LogPager)
	switch {
	// A notice that took its receipt from an audit was posted before the backup, with no account stored.
	case read.Gateway != "" && !read.PostedWith(a.finder.Gateway.Contract()):
		return a.change(ctx, read, (*lifecycle.Entry).Polled)
	case read.State != notice.Accepted && !statesPrices:
		return a.change(ctx, read, (*lifecycle.Entry).ForgoPrice)
	}
	a.pollPages.budget.ReadSingly()
	message, err := a.searcher.Fetch(ctx, read.MessageID)
	switch {
	case err == nil:
		// A price that takes a read of its own makes a page worth trying, however few the messages are.
		if read.State != notice.Accepted || !message.Receipt.Priced() {
			a.pollPages.budget.GrantPage()
		}
		return a.adoptPolled(ctx, read, message)
	case errors.Is(err, gateway.ErrNotFound):
		return a.change(ctx, read, (*lifecycle.Entry).Polled)
	case gateway.Classify(err).Class == gateway.Held:
		return err // The gateway was never asked, so this does not count as a poll.
	}
	return errors.Join(err, a.change(ctx, read, (*lifecycle.Entry).Polled))
}

// adoptPolled logs nothing, as a line for each delivery would drown the rest.
func (a *account) adoptPolled(ctx context.Context, read *lifecycle.Entry, message gateway.Logged) error {
	receipt := message.Receipt
	receipt.To = message.To
	ctx, span := a.Tracer.Follow(ctx, "reconcile", read)
	defer span.End()
	entry, err := a.Ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		e.AdoptPolled(receipt)
		return nil
	})
	tracing.Note(ctx, entry)
	return unlessLocked(err)
}
