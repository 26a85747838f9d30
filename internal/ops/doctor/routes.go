package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// senderSample is how many of an account's messages are searched for one from a route's sender.
const senderSample = 200

// scope returns the routes for which a check is made. A nil route stands for the installation.
type scope func() []*routing.Route

func once() []*routing.Route { return []*routing.Route{nil} }

func (e *exam) eachRoute() []*routing.Route {
	if len(e.routes.Routes) == 0 {
		return once()
	}
	return e.routes.Routes
}

// eachAccount returns one route for each account: the first whose credentials work, or else the first.
func (e *exam) eachAccount() (routes []*routing.Route) {
	for _, account := range e.routes.Accounts() {
		routes = append(routes, account[max(slices.IndexFunc(account, func(r *routing.Route) bool { return e.answered[r] }), 0)])
	}
	if routes == nil {
		return once()
	}
	return routes
}

// ifRouted leaves a check out where the environment's gateway is the only one.
func (e *exam) ifRouted(routes scope) scope {
	return func() []*routing.Route {
		if len(e.routes.Routes) == 0 || e.routes.OnlyDefault() {
			return nil
		}
		return routes()
	}
}

// checkSender judges the sender by its held notices and recent messages, because to try it would mean sending a text.
func (e *exam) checkSender(ctx context.Context) Check {
	if e.ledger != nil {
		status, err := report.Of(e.ledger).Status(ctx)
		if err != nil {
			return fail(err.Error(), "see the database's checks above")
		}
		for _, brand := range status.Brands {
			for _, held := range brand.Held {
				if held.Route == e.route.Name && held.Fault == gateway.FaultSender {
					return fail("the gateway refuses its posts: "+held.Cause, "see SendonceSenderRefused in docs/operate/runbook.md")
				}
			}
		}
	}
	if !e.answered[e.route] {
		return skipped("needs the credentials")
	}
	own, read := e.gateway.Contract().Sender, 0
	var newest gateway.Logged
	err := e.gateway.Log(ctx, time.Now().Add(-quietSpell), func(message gateway.Logged) error {
		if !own.Excludes(message.Sender) && own.Service == message.Sender.Service && message.CreatedAt.After(newest.CreatedAt) {
			newest = message
		}
		if read++; read == senderSample {
			return errEnough
		}
		return nil
	})
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return skipped("this gateway keeps no log")
	case err != nil && !errors.Is(err, errEnough):
		return fail(err.Error(), "check that the credentials may list messages")
	case newest.CreatedAt.IsZero():
		return warn("the account's latest messages show none from this sender, so nothing shows that it can send",
			"pause the brand's earlier routes, send one notice, and check again")
	case newest.Receipt.State == notice.Undelivered && newest.Receipt.Fault == gateway.FaultSender:
		return fail("its latest message failed: "+newest.Receipt.Detail, "see SendonceSenderRefused in docs/operate/runbook.md")
	}
	return ok("the account's log shows a message from it")
}

func (e *exam) checkCanary(context.Context) Check {
	if len(e.settings.CanaryTo) == 0 {
		return skipped("off: SENDONCE_CANARY_TO is unset")
	}
	for _, account := range e.routes.Accounts() {
		if slices.Contains(account, e.route) &&
			slices.ContainsFunc(account, func(r *routing.Route) bool { return slices.ContainsFunc(e.settings.CanaryTo, r.Serves) }) {
			return ok("a route of this account serves one of the canary's numbers; none is sent")
		}
	}
	return warn("no route of this account serves a number in SENDONCE_CANARY_TO, so a doubt there waits for a later text",
		"add a number that the shop owns in one of the routes' countries")
}

// checkBrands goes by these settings, which may not be the running service's yet.
func (e *exam) checkBrands(ctx context.Context) Check {
	if e.ledger == nil || len(e.routes.Routes) == 0 {
		return skipped("needs the settings and the schema")
	}
	status, err := report.Of(e.ledger).Status(ctx)
	if err != nil {
		return fail(err.Error(), "see the database's checks above")
	}
	var lacking []string
	note := func(brand string, waiting int64) {
		if _, known := e.routes.Brands[brand]; !known && waiting > 0 {
			lacking = append(lacking, fmt.Sprintf("%q (%d)", brand, waiting))
		}
	}
	for _, brand := range status.Brands {
		note(brand.Name, brand.Open[notice.Pending])
	}
	for _, lack := range status.Lacks {
		if status.Brand(lack.Brand) == nil {
			note(lack.Brand, lack.Count)
		}
	}
	if len(lacking) > 0 {
		return fail("notices wait for a brand that these settings lack: "+strings.Join(lacking[:min(len(lacking), sample)], ", "),
			"add the brand to the file of SENDONCE_CONFIG, or cancel its notices")
	}
	return ok("every waiting notice has one of: " + strings.Join(e.routes.BrandNames(), ", "))
}

// baseURL is where the present route's Twilio is.
func (e *exam) baseURL() string {
	for _, route := range e.settings.Routes {
		if e.route != nil && route.Name == e.route.Name {
			return route.Twilio.BaseURL
		}
	}
	return e.settings.Twilio.BaseURL
}
