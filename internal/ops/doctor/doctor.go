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
	"github.com/sendonce/sendonce/internal/service"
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
	Name    string  `json:"name"`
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
	settings config.Config
	// partial is set when only the databases' settings could be read.
	partial bool
	pool    *pgxpool.Pool
	ledger  *ledger.Ledger
	gateway gateway.Gateway
	// unsupported is set when the server cannot hold the ledger.
	unsupported bool
	// outbox stays zero unless the outbox could be read.
	outbox alarm.OutboxStatus
	// answered is set once the gateway has taken our credentials.
	answered bool
	// ahead is how far each clock that could be read is ahead of ours.
	ahead []clock
}

// Run makes every check that it can, whatever fails. The environment is in the form of os.Environ.
func Run(ctx context.Context, environ []string) []Check {
	e := &exam{environ: environ}
	defer e.close()
	var checks []Check
	for _, step := range []struct {
		name string
		run  func(context.Context) Check
	}{
		{"settings", e.checkSettings}, {"database", e.checkDatabase}, {"schema", e.checkSchema}, {"durability", e.checkDurability},
		{"credentials", e.checkCredentials}, {"clocks", e.checkClocks}, {"callbacks", e.checkPublicURL}, {"lookups", e.checkLookups},
		{"outbox", e.checkOutbox}, {"webhooks", e.checkWebhooks}, {"resends", e.checkResends}, {"paging", e.checkPager}, {"alarms", e.checkAlarms},
	} {
		ctx, cancel := context.WithTimeout(ctx, patience)
		check := step.run(ctx)
		cancel()
		check.Name, check.Detail = step.name, strings.Join(strings.Fields(check.Detail), " ")
		checks = append(checks, check)
	}
	return checks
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
	if e.settings, err = config.Load(e.environ, config.NeedGateway); err == nil {
		if e.gateway, err = service.NewGateway(e.settings); err != nil {
			e.gateway = nil
			return fail(err.Error(), "see docs/settings.md")
		}
	} else if e.settings, err = config.Load(e.environ, 0); err != nil {
		e.partial = true
		e.settings, _ = config.Load(only(e.environ, "DATABASE_URL", "SENDONCE_POLL_ONLY", "SENDONCE_OUTBOX_URL"), 0) // Reported below.
	}
	if _, err := config.Load(e.environ, config.NeedDatabase|config.NeedGateway); err != nil {
		_, mistakes, _ := strings.Cut(err.Error(), "\n")
		return fail(strings.ReplaceAll(mistakes, "\n", "."), "see docs/settings.md")
	}
	if unknown := config.Unknown(e.environ); len(unknown) > 0 {
		return warn("not settings, so ignored: "+strings.Join(unknown, ", "), "check the spelling against docs/settings.md")
	}
	return ok("complete, for " + e.settings.Gateway)
}

func only(environ []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, name)
	})
}
