package explain

import (
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

const allPaused = "sending is paused"

// serving names the brand's routes that take texts to e's number, if the routes are known. A mail takes none.
func (s Story) serving(e *lifecycle.Entry) (routes []string, known bool) {
	if e.ByEmail() {
		return nil, false
	}
	for _, name := range s.rules.Brands[e.Brand] {
		if route := (routing.Route{Countries: s.rules.Routes[name].Countries}); route.Serves(e.To) {
			routes = append(routes, name)
		}
	}
	return routes, len(s.rules.Brands) > 0
}

// lacksBrand reports whether e's brand is known to be missing from the settings.
func (s Story) lacksBrand(e *lifecycle.Entry) bool {
	_, has := s.rules.Brands[e.Brand]
	return len(s.rules.Brands) > 0 && !has
}

// unpaused is serving without the routes that an operator has paused.
func (s Story) unpaused(e *lifecycle.Entry) []string {
	routes, _ := s.serving(e)
	return slices.DeleteFunc(routes, func(name string) bool { return slices.Contains(e.PausedRoutes, name) })
}

// pause says which pause keeps a first post of e's text back, or nothing if none does.
func (s Story) pause(e *lifecycle.Entry) string {
	routes, _ := s.serving(e)
	// A notice in doubt also counts as paused when only its own route is.
	onlyOwnRoute := e.State.InDoubt() && slices.Contains(e.PausedRoutes, e.Route) && len(s.unpaused(e)) > 0
	switch {
	case s.brandPaused:
		return "its brand, " + e.Brand + ", is paused"
	case len(routes) > 0 && len(s.unpaused(e)) == 0:
		return "every route that it can take is paused"
	case e.Paused && !onlyOwnRoute:
		return allPaused
	}
	return ""
}

// spare names a working route other than the one that made e's last attempt or dropped the text before it, if there is one.
func (s Story) spare(e *lifecycle.Entry) string {
	tried := e.Attempts > 0 || e.LeavesItsRoute()
	for _, name := range s.unpaused(e) {
		if tried && name != e.Route && s.holds[name] == "" && e.OptOuts.AllowsRoute(name) {
			return name
		}
	}
	return ""
}

// hold says why e's first route is held back, if every route that it can take is.
func (s Story) hold(e *lifecycle.Entry) string {
	if e.ByEmail() {
		return s.holds[lifecycle.MailRoute]
	}
	routes := s.unpaused(e)
	if len(routes) == 0 || slices.ContainsFunc(routes, func(name string) bool { return s.holds[name] == "" }) {
		return ""
	}
	return s.holds[routes[0]]
}

// contract is that of the notice's own route, as no other may post it again.
func (s Story) contract(e *lifecycle.Entry) gateway.Contract {
	route := s.rules.Routes[e.Route]
	return gateway.Contract{Name: route.Gateway, Account: route.Account, KeyLifetime: route.KeyLifetime}
}
