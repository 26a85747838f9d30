package report

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// Health is how a route stands.
type Health string

// A route that is both paused and held is RoutePaused.
const (
	RouteWell   Health = "well"
	RouteHeld   Health = "held"
	RoutePaused Health = "paused"
)

// RouteStatus is a route that a brand uses, or that has notices in doubt.
type RouteStatus struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	// Cause is set if a process holds the route back. Since is when that began, or the pause.
	Cause string    `json:"cause,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Spared is set if the route is not well, and a route that is well serves all that it served.
	Spared bool `json:"spared"`
	// InDoubt counts its sending and unconfirmed notices, and Unconfirmed the latter alone.
	InDoubt     int64    `json:"in_doubt"`
	Unconfirmed int64    `json:"unconfirmed"`
	Brands      []string `json:"brands"`
	// Callbacks and CallbackOwed are as in Status.
	Callbacks    installation.Trouble `json:"callbacks"`
	CallbackOwed bool                 `json:"-"`
	// Trouble is why its latest tries failed, even if they are too few for a process to hold it back.
	Trouble string `json:"-"`

	lastDoubt lastDoubt
}

// Route returns nil if there is no such route.
func (s *Status) Route(name string) *RouteStatus {
	if i := slices.IndexFunc(s.Routes, func(r RouteStatus) bool { return r.Name == name }); i >= 0 {
		return &s.Routes[i]
	}
	return nil
}

// Routed is false for an installation that has only the route and the brand default, which need not be named.
func (s *Status) Routed() bool {
	return slices.ContainsFunc(s.Routes, func(r RouteStatus) bool { return r.Name != lifecycle.Default }) ||
		slices.ContainsFunc(s.Brands, func(b BrandStatus) bool { return b.Name != lifecycle.Default })
}

func (s *Status) addRoute(name string) *RouteStatus {
	if s.Route(name) == nil {
		s.Routes = append(s.Routes, RouteStatus{Name: name, Health: RouteWell, Brands: []string{}})
	}
	return s.Route(name)
}

// judgeRoutes works out what follows from several reads together.
func (s *Status) judgeRoutes(table routing.Table) {
	for _, hold := range s.Holds {
		if route := s.addRoute(hold.Route); route.Health == RouteWell {
			route.Health, route.Cause, route.Since = RouteHeld, hold.Cause, hold.Since
		}
	}
	for _, pause := range s.Pauses {
		if route := s.Route(pause.Name); route != nil && pause.Kind == installation.PauseRoute {
			route.Health, route.Since = RoutePaused, pause.Since
		}
		if brand := s.Brand(pause.Name); brand != nil && pause.Kind == installation.PauseBrand {
			brand.PausedAt = &pause.Since
		}
	}
	for i := range s.Routes {
		route := &s.Routes[i]
		s.findTrouble(route)
		route.Spared = route.Health != RouteWell && len(route.Brands) > 0 &&
			!slices.ContainsFunc(route.Brands, func(brand string) bool { return !s.hasSpare(table, brand, route.Name) })
	}
	for i := range s.Brands {
		brand := &s.Brands[i]
		for j := range brand.Held {
			held := &brand.Held[j]
			held.Spared = held.Spared && s.hasSpare(table, brand.Name, held.Route)
		}
		brand.findProgress(table, s.LastProgress)
	}
}

// hasSpare reports whether another route that is well serves each country for which the brand has that route.
func (s *Status) hasSpare(table routing.Table, brand, route string) bool {
	return !slices.ContainsFunc(table.Choices(brand), func(choice []*routing.Route) bool {
		names := routing.Names(choice)
		return slices.Contains(names, route) &&
			!slices.ContainsFunc(names, func(other string) bool { return other != route && s.Route(other).Health == RouteWell })
	})
}
