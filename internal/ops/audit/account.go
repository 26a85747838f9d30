package audit

import (
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// account is one log, and the senders in it that are ours.
type account struct {
	routes routing.Account
	// senders holds those that are set now, and then those that the ledger has recorded lately.
	senders []usedSender
}

// accountsOf joins the accounts that are keys to one workspace, whose log would otherwise be read twice.
func accountsOf(ctx context.Context, table routing.Table) (accounts []*account) {
	all := table.Accounts()
	for _, routes := range all {
		if identifier, asks := routes.Gateway().(gateway.Identifier); asks && len(all) > 1 {
			_ = retry(ctx, identifier.Identify) // A key that cannot name its workspace stays an account by itself.
		}
		own := routes.Gateway().Contract()
		if i := slices.IndexFunc(accounts, func(a *account) bool {
			other := a.routes.Gateway().Contract()
			return own.Workspace != "" && other.Name == own.Name && other.Workspace == own.Workspace
		}); i >= 0 {
			accounts[i].routes = append(accounts[i].routes, routes...)
		} else {
			accounts = append(accounts, &account{routes: routes})
		}
	}
	return accounts
}

func (a *auditor) learnSenders(ctx context.Context, on *account) error {
	for _, route := range on.routes {
		// A route that no brand lists still has a sender of ours.
		own := usedSender{Route: route.Name, Sender: route.Gateway.Contract().Sender}
		on.senders = append(on.senders, own)
		for brand, routes := range a.routes.Brands {
			if own.Brand = brand; slices.Contains(routes, route) {
				on.senders = append(on.senders, own)
			}
		}
	}
	for _, routes := range (routing.Table{Routes: on.routes}).Accounts() {
		// A restored ledger's last posts are from before the window.
		recorded, err := a.sql.sendersSince(ctx, routes.Gateway().Contract(), a.options.Since.Add(-24*time.Hour))
		if err != nil {
			return err
		}
		on.senders = append(on.senders, recorded...)
	}
	return nil
}

// sendersOf returns those of our senders that may have sent a message.
// A pool excludes no number, so the senders that the log names outright come before it.
func (on *account) sendersOf(logged gateway.Sender) []usedSender {
	possible := slices.DeleteFunc(slices.Clone(on.senders), func(ours usedSender) bool { return ours.Excludes(logged) })
	named := slices.DeleteFunc(slices.Clone(possible), func(ours usedSender) bool { return ours.Service != logged.Service })
	if len(named) > 0 {
		return named
	}
	return possible
}

// routeOf returns the route by which the notice's brand could have sent the message. A key is proof, whatever the sender.
func (on *account) routeOf(message gateway.Logged, e *lifecycle.Entry) (route string, could bool) {
	senders := on.sendersOf(message.Sender)
	if i := slices.IndexFunc(senders, func(ours usedSender) bool { return ours.Brand == e.Brand }); i >= 0 {
		return senders[i].Route, true
	}
	return on.routes[0].Name, carriesKey(message, e)
}

// fits reports whether the message could be the notice's, by its content and its sender.
func (on *account) fits(message gateway.Logged, e *lifecycle.Entry) bool {
	if !matches(message, e) {
		return false
	}
	_, could := on.routeOf(message, e)
	return could
}

// contractOf falls back on the account's first route, as the ledger may name one that has left the settings.
func (on *account) contractOf(route string) gateway.Contract {
	return on.routes[max(slices.Index(routing.Names(on.routes), route), 0)].Gateway.Contract()
}
