package lookup

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// Account is one log, and the senders in it that are ours.
type Account struct {
	Routes routing.Account
	// senders holds the senders in the settings, followed by those that the ledger has recorded lately.
	senders []usedSender
}

// AccountsOf returns the table's accounts. It joins those whose API keys belong to one workspace, so that its log is read only once.
func AccountsOf(ctx context.Context, table routing.Table) (accounts []*Account) {
	all := table.Accounts()
	for _, routes := range all {
		if identifier, asks := routes.Gateway().(gateway.Identifier); asks && len(all) > 1 {
			_ = Retry(ctx, identifier.Identify) // A key that cannot name its workspace stays an account by itself.
		}
		own := routes.Gateway().Contract()
		if i := slices.IndexFunc(accounts, func(a *Account) bool {
			other := a.Routes.Gateway().Contract()
			return own.Workspace != "" && other.Name == own.Name && other.Workspace == own.Workspace
		}); i >= 0 {
			accounts[i].Routes = append(accounts[i].Routes, routes...)
		} else {
			accounts = append(accounts, &Account{Routes: routes})
		}
	}
	return accounts
}

// LearnSenders finds which senders on the account are ours. Call it before Sift is given the account's messages since that time.
func (s Sieve) LearnSenders(ctx context.Context, on *Account, since time.Time) error {
	on.senders = nil
	for _, route := range on.Routes {
		// A route that no brand lists still has a sender of ours.
		own := usedSender{Route: route.Name, Sender: route.Gateway.Contract().Sender}
		on.senders = append(on.senders, own)
		for brand, routes := range s.Routes.Brands {
			if own.Brand = brand; slices.Contains(routes, route) {
				on.senders = append(on.senders, own)
			}
		}
	}
	for _, routes := range (routing.Table{Routes: on.Routes}).Accounts() {
		// A restored ledger's last posts are from before the window.
		recorded, err := s.sendersSince(ctx, routes.Gateway().Contract(), since.Add(-24*time.Hour))
		if err != nil {
			return err
		}
		on.senders = append(on.senders, recorded...)
	}
	return nil
}

// sendersOf returns those of our senders that may have sent a message.
// A pool could have sent from any number, so the senders whose pool, or lack of one, is the same as the log's are preferred.
func (on *Account) sendersOf(logged gateway.Sender) []usedSender {
	possible := slices.DeleteFunc(slices.Clone(on.senders), func(ours usedSender) bool { return ours.Excludes(logged) })
	named := slices.DeleteFunc(slices.Clone(possible), func(ours usedSender) bool { return ours.Service != logged.Service })
	if len(named) > 0 {
		return named
	}
	return possible
}

// RouteOf returns the route by which the notice's brand could have sent the message.
// A message that carries the notice's key is that notice's, whatever its sender.
func (on *Account) RouteOf(message gateway.Logged, e *lifecycle.Entry) (route string, could bool) {
	senders := on.sendersOf(message.Sender)
	if i := slices.IndexFunc(senders, func(ours usedSender) bool { return ours.Brand == e.Brand }); i >= 0 {
		return senders[i].Route, true
	}
	return on.Routes[0].Name, CarriesKey(message, e)
}

// Fits reports whether the message could be the notice's, by its content and its sender.
func (on *Account) Fits(message gateway.Logged, e *lifecycle.Entry) bool {
	if !Matches(message, e) {
		return false
	}
	_, could := on.RouteOf(message, e)
	return could
}

// ContractOf returns the named route's contract. It falls back on the account's first route, as the ledger may name one that has left the settings.
func (on *Account) ContractOf(route string) gateway.Contract {
	return on.Routes[max(slices.Index(routing.Names(on.Routes), route), 0)].Gateway.Contract()
}

// Matches reports whether the message has the notice's key or, where the log has no keys, its text.
func Matches(message gateway.Logged, e *lifecycle.Entry) bool {
	return message.Matches(gateway.Key(e.ID), e.Text)
}

// CarriesKey reports whether the message matches the notice by its key, and not merely by its text.
func CarriesKey(message gateway.Logged, e *lifecycle.Entry) bool {
	return Matches(message, e) && !message.Matches(gateway.Key(e.ID+"?"), e.Text)
}

// usedSender is a sender through which a brand posts.
type usedSender struct {
	gateway.Sender
	Brand, Route string
}

// sendersSince returns the senders that posted through the account, of the notices that are in doubt or have closed since that time.
func (s Sieve) sendersSince(ctx context.Context, account gateway.Contract, since time.Time) ([]usedSender, error) {
	const senders, ofAccount = `SELECT sender_from, sender_service, brand, route FROM `, ` WHERE gateway = $1 AND account = $2 AND (sender_from <> '' OR sender_service <> '')`
	rows, _ := s.Ledger.Pool().Query(ctx, senders+`sendonce.closed`+ofAccount+` AND closed_at >= $3 AND NOT erased UNION `+senders+`sendonce.in_doubt`+ofAccount,
		account.Name, account.Account, since)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[usedSender])
}
