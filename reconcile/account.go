package reconcile

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/worklist"
)

// account is the part of the reconciler that reads one log. Each has its own pace, so that one that is down delays no other.
type account struct {
	*reconciler

	routes routing.Account
	// finder reads pages of the log, and searcher looks for one notice, with errors that blame can part.
	finder, searcher lookup.Finder
	// claims selects the notices that it looks at.
	claims  worklist.Accounts
	lookups *lookup.Pacer
	polls   *lookup.Pacer
	// matchPages and pollPages read the log by the page, in place of lookups and of polls.
	matchPages *pager
	pollPages  *pager
}

// newAccounts makes one account for each log. The first also takes the notices of accounts that the settings do not name.
func (r *reconciler) newAccounts() (accounts []*account) {
	for i, routes := range r.Routes.Accounts() {
		a := &account{
			reconciler: r, routes: routes, finder: lookup.Finder{Ledger: r.Ledger, Gateway: routes.Gateway()},
			searcher: lookup.Finder{Ledger: r.Ledger, Gateway: markedGateway{routes.Gateway()}},
			lookups:  lookup.NewPacer(lookupConcurrency), polls: lookup.NewPacer(pollConcurrency), matchPages: newPager(), pollPages: newPager(),
		}
		if i > 0 {
			name := worklist.AccountName(routes.Gateway().Contract())
			a.claims = worklist.Accounts{Names: []string{name}, Only: true}
			accounts[0].claims.Names = append(accounts[0].claims.Names, name)
		}
		accounts = append(accounts, a)
	}
	return accounts
}

func (a *account) name() string { return worklist.AccountName(a.routes.Gateway().Contract()) }

// readerOf returns the account that can look the notice up. That is this one, unless the notice was posted under an API key that has been replaced.
func (a *account) readerOf(e *lifecycle.Entry) *account {
	for _, other := range append([]*account{a}, a.accounts...) {
		if e.PostedWith(other.finder.Gateway.Contract()) {
			return other
		}
	}
	return a
}

// pass looks at each of the account's notices that is due.
func (a *account) pass(ctx context.Context, until time.Time) error {
	for _, route := range a.routes {
		if err := (lookup.Finder{Ledger: a.Ledger, Gateway: route.Gateway}).Identify(ctx); err != nil {
			a.Log.Debug("the account's workspace could not be read, so it goes by its credentials", zap.String("route", route.Name), zap.Error(err))
			break
		}
	}
	var parts group
	parts.Go(func() error { return a.decideDoubts(ctx, until) })
	parts.Go(func() error { return a.learnOutcomes(ctx, until) })
	parts.Go(func() error { return a.readReplies(ctx, until) })
	parts.Go(func() error {
		return errors.Join(a.followUp(ctx, until, lifecycle.Review, (*account).reviewFailure),
			a.followUp(ctx, until, lifecycle.Recheck, (*account).recheck))
	})
	return parts.Wait()
}
