// Package routing knows which routes there are, and which of them each brand may use. It does no I/O.
package routing

import (
	"maps"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/policy"
)

// Route is one account with one sender.
type Route struct {
	Name    string
	Gateway gateway.Gateway
	// Countries holds ISO 3166 codes. Empty serves all.
	Countries []string
	// Rate is segments a second, shared by all replicas. Zero is no limit.
	Rate float64
	// As returns an adapter for another sender of the same account, such as one that it has retired. It may be nil.
	As func(gateway.Sender) (gateway.Gateway, error)
}

// Sender is the one that the route posts from.
func (r *Route) Sender() optout.Sender { return optout.SenderOf(r.Gateway.Contract()) }

// Serves reports whether the route takes texts to that E.164 number.
func (r *Route) Serves(to string) bool {
	return len(r.Countries) == 0 || r.servesCountry(policy.Country(to))
}

func (r *Route) servesCountry(country string) bool {
	return len(r.Countries) == 0 || slices.Contains(r.Countries, country)
}

// Table holds every route and brand.
type Table struct {
	Routes []*Route
	// Brands lists each brand's routes in order of preference.
	Brands map[string][]*Route
}

// Single is the table of an installation with no file: one route and one brand, both named default.
func Single(only gateway.Gateway) Table {
	routes := []*Route{{Name: lifecycle.Default, Gateway: only}}
	return Table{Routes: routes, Brands: map[string][]*Route{lifecycle.Default: routes}}
}

// Names returns the routes' names.
func Names(routes []*Route) []string {
	names := make([]string, len(routes))
	for i, route := range routes {
		names[i] = route.Name
	}
	return names
}

// Senders returns the routes' senders.
func Senders(routes []*Route) []optout.Sender {
	senders := make([]optout.Sender, len(routes))
	for i, route := range routes {
		senders[i] = route.Sender()
	}
	return senders
}

// Uses returns each brand's use of each of its senders.
func (t Table) Uses() (uses optout.Uses) {
	for _, brand := range t.BrandNames() {
		for _, route := range t.Brands[brand] {
			uses = append(uses, optout.Use{Sender: route.Sender(), Brand: brand, Route: route.Name})
		}
	}
	return uses
}

// BrandNames returns the brands in alphabetical order.
func (t Table) BrandNames() []string { return slices.Sorted(maps.Keys(t.Brands)) }

// Serving returns the brand's routes that take texts to that number, in order of preference.
func (t Table) Serving(brand, to string) []*Route {
	return slices.DeleteFunc(slices.Clone(t.Brands[brand]), func(r *Route) bool { return !r.Serves(to) })
}

// Choices returns each distinct list that Serving can return for the brand, but for the empty one.
func (t Table) Choices(brand string) (choices [][]*Route) {
	countries := []string{""} // This stands for every country that no route names.
	for _, route := range t.Brands[brand] {
		countries = append(countries, route.Countries...)
	}
	for _, country := range countries {
		serving := slices.DeleteFunc(slices.Clone(t.Brands[brand]), func(r *Route) bool { return !r.servesCountry(country) })
		if len(serving) > 0 && !slices.ContainsFunc(choices, func(known []*Route) bool { return slices.Equal(known, serving) }) {
			choices = append(choices, serving)
		}
	}
	return choices
}

// Account is the routes that share one log.
type Account []*Route

// Gateway returns an adapter that can read the account's log.
func (a Account) Gateway() gateway.Gateway { return a[0].Gateway }

// Accounts groups the routes by their account.
func (t Table) Accounts() (accounts []Account) {
	for _, route := range t.Routes {
		own := route.Gateway.Contract()
		if i := slices.IndexFunc(accounts, func(a Account) bool {
			other := a.Gateway().Contract()
			return other.Name == own.Name && other.Account == own.Account
		}); i >= 0 {
			accounts[i] = append(accounts[i], route)
		} else {
			accounts = append(accounts, Account{route})
		}
	}
	return accounts
}

// Poster returns the route that posted the notice or, failing that, another that can read the same log. It is nil if there is neither.
func (t Table) Poster(e *lifecycle.Entry) (found *Route) {
	for _, route := range t.Routes {
		if e.PostedWith(route.Gateway.Contract()) && (found == nil || route.Name == e.Route) {
			found = route
		}
	}
	return found
}

// MayRepost reports whether a notice in doubt can be posted again with its key. Only its own route may,
// because another on the same account has another sender.
func (t Table) MayRepost(e *lifecycle.Entry) bool {
	route := t.Poster(e)
	return route != nil && route.Name == e.Route && e.MayRepost(route.Gateway.Contract())
}

// SplitsByCountry reports whether the brand's notices have different routes to choose from, by their country.
func (t Table) SplitsByCountry(brand string) bool {
	routes := t.Brands[brand]
	return slices.ContainsFunc(routes, func(r *Route) bool { return !slices.Equal(r.Countries, routes[0].Countries) })
}

// OnlyDefault reports whether the table is that of an installation with no file.
func (t Table) OnlyDefault() bool {
	return len(t.Routes) == 1 && t.Routes[0].Name == lifecycle.Default && len(t.Brands) == 1
}

// RouteNames returns the names of each brand's routes.
func (t Table) RouteNames() map[string][]string {
	names := make(map[string][]string, len(t.Brands))
	for brand, routes := range t.Brands {
		names[brand] = Names(routes)
	}
	return names
}
