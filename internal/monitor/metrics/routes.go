package metrics

import (
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

// Only a name from the settings becomes a label, because an unknown brand is whatever text a caller sent.
var (
	unconfigured       = describe("unconfigured_notices", "Pending notices that wait for something that the settings lack.")
	oldestUnconfigured = describe("oldest_unconfigured_timestamp_seconds", "When the oldest of them arrived.")

	brandOpen         = describe("brand_open_notices", "The brand's notices without an outcome, by state.", "brand", "state")
	brandDue          = describe("brand_due_notices", "The brand's pending notices whose time has come, but for the unconfigured.", "brand")
	brandOldestDue    = describe("brand_oldest_due_timestamp_seconds", "Since when the oldest of them has been due.", "brand")
	brandProgress     = describe("brand_last_progress_timestamp_seconds", "The brand's last progress on the routes that can take that notice.", "brand")
	brandRefused      = describe("brand_refused_timestamp_seconds", "Since when a route has refused our sender with no spare to go by.", "brand", "route")
	brandRecent       = describe("brand_recent_closed_notices", "The brand's notices closed in the last 30 minutes.", "brand", "state")
	brandDay          = describe("brand_day_closed_notices", "The brand's notices closed in the last day.", "brand", "state")
	brandUntold       = describe("brand_untold_customers", "The brand's untold customers of the last day.", "brand", "outcome")
	brandRecentUntold = describe("brand_recent_untold_customers", "The same for the last 30 minutes.", "brand", "outcome")
	brandSent         = describe("brand_day_sent_messages", "The brand's texts and mails of the last 24 hours, with those in doubt.", "brand")
	brandLimit        = describe("brand_daily_limit", "The most that it may send in that time, or 0 with no limit.", "brand")
	brandPaused       = describe("brand_paused", "1 while an operator has paused the brand by name.", "brand")

	routeHeld      = describe("route_held", "1 while a process holds the route's notices back.", "route")
	routePaused    = describe("route_paused", "1 while an operator has paused the route by name.", "route")
	routeDoubt     = describe("route_doubt_notices", "The route's sending and unconfirmed notices.", "route")
	routeCallbacks = describe("route_refused_callbacks", "Callbacks of the route's account that we have refused since we took one.", "route")
	routeBrand     = describe("route_brand", "1 for each route that a brand lists.", "route", "brand")
)

func (g gauges) lacks(status report.Status) {
	var total int64
	for _, lack := range status.Lacks {
		total += lack.Count
	}
	if g.count(unconfigured, total); total > 0 {
		g.instant(oldestUnconfigured, new(alarm.LackingSince(status)))
	}
}

func (g gauges) brand(brand report.BrandStatus) {
	for state, count := range brand.Open {
		g.count(brandOpen, count, brand.Name, string(state))
	}
	for state, count := range brand.LastDay {
		g.count(brandDay, count, brand.Name, string(state))
		g.count(brandRecent, brand.Recent[state], brand.Name, string(state))
	}
	for outcome, failures := range byOutcome(brand.Failures) {
		g.count(brandUntold, failures.Customers(), brand.Name, outcome)
		g.count(brandRecentUntold, failures.RecentCustomers(), brand.Name, outcome)
	}
	g.count(brandSent, brand.Volume.Sent, brand.Name)
	g.count(brandLimit, brand.Volume.Limit, brand.Name)
	g.count(brandDue, brand.Due, brand.Name)
	g.instant(brandOldestDue, brand.OldestDue, brand.Name)
	g.instant(brandProgress, brand.LastProgress, brand.Name)
	g.flag(brandPaused, brand.PausedAt != nil, brand.Name)
	if held, found := alarm.Refusal(brand); found {
		g.instant(brandRefused, &held.Since, brand.Name, held.Route)
	}
}

func (g gauges) route(status report.Status, route report.RouteStatus) {
	g.flag(routeHeld, route.Cause != "", route.Name)
	g.flag(routePaused, route.Health == report.RoutePaused, route.Name)
	g.count(routeDoubt, route.InDoubt, route.Name)
	g.count(routeCallbacks, alarm.RefusedCallbacks(status.Now, route.Callbacks, route.CallbackOwed), route.Name)
	for _, brand := range route.Brands {
		g.flag(routeBrand, true, route.Name, brand)
	}
}

// holdingProcesses counts a process once, however many routes it holds.
func holdingProcesses(holds []report.Hold) int64 {
	processes := map[string]bool{}
	for _, hold := range holds {
		processes[hold.Process] = true
	}
	return int64(len(processes))
}
