package routing

import (
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Audience is whom a reply is for. It has no brands if the reply was written to another app's sender.
type Audience struct {
	// Routes have the sender that was written to, and Brands use one of them. The brand default comes first.
	Routes, Brands []string
	// Unsure is set if the routes only may have it: they send through a pool of numbers, and the reply names no pool.
	Unsure bool
}

// Audience returns whom a reply to that account is for.
func (t Table) Audience(account gateway.Contract, reply gateway.Reply) (audience Audience) {
	var pools []string
	for _, route := range t.Routes {
		switch own := route.Gateway.Contract(); {
		case own.Name != account.Name || own.Account != account.Account || !own.Sender.Receives(reply):
		case own.Sender.Service == "" || own.Sender.Service == reply.To.Service || own.Sender.From != "" && (gateway.Sender{From: own.Sender.From}).Receives(reply):
			audience.Routes = append(audience.Routes, route.Name)
		default:
			pools = append(pools, route.Name)
		}
	}
	if len(audience.Routes) == 0 {
		audience.Routes, audience.Unsure = pools, true
	}
	for _, brand := range t.BrandNames() {
		if slices.ContainsFunc(t.Brands[brand], func(r *Route) bool { return slices.Contains(audience.Routes, r.Name) }) {
			audience.Brands = append(audience.Brands, brand)
		}
	}
	if i := slices.Index(audience.Brands, lifecycle.Default); i > 0 {
		audience.Brands[0], audience.Brands[i] = audience.Brands[i], audience.Brands[0]
	}
	return audience
}
