package console

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// lane is a row of the overview: one brand or one route.
type lane struct {
	scope
	Paused bool
	// Routes are a brand's, in order of preference.
	Routes string
	// Hold is why a route's breaker is open, if it is.
	Hold string
}

// SwitchURL leads to the pause, or to its end.
func (l lane) SwitchURL() string {
	return address("/"+pauseVerb(!l.Paused), url.Values{string(l.Kind): {l.Name}})
}

// readLanes lists the routes and then the brands. It lists none for an installation with just the default of each,
// unless one of those is paused by name.
func (c *console) readLanes(ctx context.Context) ([]lane, error) {
	brands, err := c.Ledger.Brands(ctx)
	if err != nil {
		return nil, err
	}
	pauses, err := c.Ledger.Pauses(ctx)
	if err != nil {
		return nil, err
	}
	holds, err := c.Ledger.RouteHolds(ctx)
	if err != nil {
		return nil, err
	}
	var lanes []lane
	add := func(kind ledger.PauseKind, name string, details lane) {
		if !slices.ContainsFunc(lanes, func(l lane) bool { return l.Kind == kind && l.Name == name }) {
			details.Kind, details.Name = kind, name
			details.Paused = details.among(pauses)
			lanes = append(lanes, details)
		}
	}
	for _, brand := range brands {
		for _, route := range brand.Routes {
			add(ledger.PauseRoute, route, lane{Hold: holds[route]})
		}
	}
	for _, brand := range brands {
		add(ledger.PauseBrand, brand.Name, lane{Routes: strings.Join(brand.Routes, ", then ")})
	}
	// A pause outlasts the settings that named it.
	for _, pause := range pauses {
		add(pause.Kind, pause.Name, lane{})
	}
	if !slices.ContainsFunc(lanes, func(l lane) bool { return l.Paused || l.Name != lifecycle.Default }) {
		return nil, nil
	}
	return lanes, nil
}
