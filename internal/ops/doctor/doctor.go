// Package doctor checks an installation, and says how to mend what is wrong. It sends no text
// and changes nothing.
package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/setup"
)

// patience bounds each check, so that one which hangs does not hide the others.
const patience = 20 * time.Second

// Verdict is how a check ended.
type Verdict string

// Only Fail means that a promise is at risk or that nothing can be sent.
const (
	OK      Verdict = "ok"
	Warn    Verdict = "warn"
	Fail    Verdict = "fail"
	Skipped Verdict = "skipped"
)

// Check is one line of the report. It holds no phone number, text or secret.
type Check struct {
	Name string `json:"name"`
	// Route is the route that was checked, or through which its account was. It is empty where there is only the route default.
	Route   string  `json:"route,omitempty"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Mend    string  `json:"mend,omitempty"`
}

func ok(detail string) Check         { return Check{Verdict: OK, Detail: detail} }
func skipped(detail string) Check    { return Check{Verdict: Skipped, Detail: detail} }
func warn(detail, mend string) Check { return Check{Verdict: Warn, Detail: detail, Mend: mend} }
func fail(detail, mend string) Check { return Check{Verdict: Fail, Detail: detail, Mend: mend} }

// exam holds what the checks so far have found to work. The rest is nil.
type exam struct {
	environ  []string
	own      gateway.Gateway // nil unless the program has a gateway of its own
	settings config.Config
	// partial is set when only the databases' settings could be read.
	partial bool
	pool    *pgxpool.Pool
	ledger  *ledger.Ledger
	routes  routing.Table
	// route and its gateway are what the present check is about.
	route   *routing.Route
	gateway gateway.Gateway
	// unsupported is set when the server cannot hold the ledger.
	unsupported bool
	// outbox stays zero unless the outbox could be read.
	outbox alarm.OutboxStatus
	// answered holds the routes whose credentials the gateway has taken.
	answered map[*routing.Route]bool
	// ahead is how far each clock that could be read is ahead of ours.
	ahead []clock
}

// Run makes every check that it can, whatever fails. The environment is in the form of os.Environ.
func Run(ctx context.Context, environ []string) []Check { return RunWithGateway(ctx, environ, nil) }

// RunWithGateway is Run for a program whose own gateway is the route default.
func RunWithGateway(ctx context.Context, environ []string, own gateway.Gateway) []Check {
	e := &exam{environ: environ, own: own, answered: map[*routing.Route]bool{}}
	defer e.close()
	var checks []Check
	for _, step := range []struct {
		name   string
		run    func(context.Context) Check
		routes scope
	}{
		{"settings", e.checkSettings, once}, {"database", e.checkDatabase, once}, {"schema", e.checkSchema, once},
		{"home", e.checkHome, once}, {"durability", e.checkDurability, once}, {"credentials", e.checkCredentials, e.eachRoute},
		{"sender", e.checkSender, e.ifRouted(e.eachRoute)}, {"clocks", e.checkClocks, once},
		{"callbacks", e.checkPublicURL, e.eachAccount}, {"lookups", e.checkLookups, e.eachAccount},
		{"canary", e.checkCanary, e.ifRouted(e.eachAccount)}, {"brands", e.checkBrands, once},
		{"replies", e.checkReplies, e.eachRoute}, {"opt-outs", e.checkOptOuts, once}, {"templates", e.checkTemplates, once},
		{"email", e.checkMail, once}, {"shopify", e.checkShopify, once}, {"sign-on", e.checkSignOn, once},
		{"outbox", e.checkOutbox, once}, {"webhooks", e.checkWebhooks, once}, {"resends", e.checkResends, once},
		{"paging", e.checkPager, once}, {"alarms", e.checkAlarms, once},
	} {
		for _, route := range step.routes() {
			checks = append(checks, e.check(ctx, step.name, route, step.run))
		}
	}
	return checks
}

func (e *exam) check(ctx context.Context, name string, route *routing.Route, run func(context.Context) Check) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if e.route, e.gateway = route, nil; route != nil {
		e.gateway = route.Gateway
	}
	check := run(ctx)
	check.Name, check.Detail = name, strings.Join(strings.Fields(check.Detail), " ")
	if route != nil && !e.routes.OnlyDefault() {
		check.Route = route.Name
	}
	return check
}

// Title is the name, with the route if there is one.
func (c Check) Title() string {
	if c.Route == "" {
		return c.Name
	}
	return c.Name + " (" + c.Route + ")"
}

func (e *exam) close() {
	if e.pool != nil {
		e.pool.Close()
	}
	if e.ledger != nil {
		e.ledger.Pool().Close()
	}
}

func (e *exam) checkSettings(context.Context) Check {
	// Each part is checked if its own settings can be read.
	var err error
	if e.settings, err = setup.LoadForGateway(e.environ, 0, e.own); err == nil {
		if e.routes, err = setup.NewRoutes(e.settings, e.own); err != nil {
			e.routes = routing.Table{}
			return fail(err.Error(), "see docs/reference/settings.md")
		}
	} else if e.settings, err = config.Load(e.environ, 0); err != nil {
		e.partial = true
		e.settings, _ = config.Load(only(e.environ, "DATABASE_URL", "SENDONCE_POLL_ONLY", "SENDONCE_OUTBOX_URL"), 0) // Reported below.
	}
	if _, err := setup.LoadForGateway(e.environ, config.NeedDatabase, e.own); err != nil {
		_, mistakes, _ := strings.Cut(err.Error(), "\n")
		return fail(strings.ReplaceAll(mistakes, "\n", "."), "see docs/reference/settings.md")
	}
	if unknown := config.Unknown(e.environ); len(unknown) > 0 {
		return warn("not settings, so ignored: "+strings.Join(unknown, ", "), "check the spelling against docs/reference/settings.md")
	}
	if !e.routes.OnlyDefault() {
		return ok("complete, for the routes " + strings.Join(routing.Names(e.routes.Routes), ", "))
	}
	return ok("complete, for " + e.routes.Routes[0].Gateway.Contract().Name)
}

func only(environ []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, strings.TrimSuffix(name, "_FILE"))
	})
}
