package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
)

// lane is a row of the overview: one brand or one route.
type lane struct {
	scope
	Paused bool
	// Routes are a brand's, in order of preference.
	Routes string
	// Route is zero for a brand.
	Route report.RouteStatus
	// Brand is zero for a route.
	Brand report.BrandStatus
}

// Waiting counts a brand's open notices.
func (l lane) Waiting() (sum int64) {
	for _, count := range l.Brand.Open {
		sum += count
	}
	return sum
}

// SwitchURL leads to the pause, or to its end.
func (l lane) SwitchURL() string {
	return address("/"+pauseVerb(!l.Paused), url.Values{string(l.Kind): {l.Name}})
}

// lanesOf lists the routes and then the brands. It lists none for an installation with just the default of each,
// unless one of those is paused by name, or has a daily limit.
func lanesOf(status report.Status) []lane {
	pauses := status.Pauses
	var lanes []lane
	add := func(kind installation.PauseKind, name string, details lane) {
		if !slices.ContainsFunc(lanes, func(l lane) bool { return l.Kind == kind && l.Name == name }) {
			details.Kind, details.Name = kind, name
			details.Paused = details.among(pauses)
			lanes = append(lanes, details)
		}
	}
	for _, route := range status.Routes {
		add(installation.PauseRoute, route.Name, lane{Route: route})
	}
	for _, brand := range status.Brands {
		add(installation.PauseBrand, brand.Name, lane{Brand: brand, Routes: strings.Join(brand.Routes, ", then ")})
	}
	// A pause outlasts the settings that named it.
	for _, pause := range pauses {
		add(pause.Kind, pause.Name, lane{})
	}
	if !slices.ContainsFunc(lanes, func(l lane) bool { return l.Paused || l.Brand.Volume.Limit > 0 || l.Name != lifecycle.Default }) {
		return nil
	}
	return lanes
}
