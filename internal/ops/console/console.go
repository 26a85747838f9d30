// Package console serves the pages on which support and on-call read the ledger and act on
// notices, and keeps River UI behind the same sign-in. Its own pages use no JavaScript.
package console

import (
	"context"
	"embed"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/operator"
)

// RiverUIPrefix is the path under which Config.RiverUI must answer.
const RiverUIPrefix = "/riverui"

// A database that hangs must give an error page while someone still waits for it.
const readTimeout = 15 * time.Second

// The pages load their own stylesheet and icon, and nothing else.
const pagePolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; " + noFraming

//go:embed static
var static embed.FS

// Config is what the console needs.
type Config struct {
	Ledger  *ledger.Ledger
	Actions operator.Actions
	// Outbox is nil when the outbox is off.
	Outbox     *outbox.Outbox
	Thresholds alarm.Thresholds
	RiverUI    http.Handler
	Log        *zap.Logger

	// An empty password turns that user off.
	AdminPassword   string
	SupportPassword string
	// Users are the named ones of SENDONCE_CONFIG.
	Users  []config.User
	SignOn config.SignOn
	// PublicURL's origin is trusted, since a proxy may give requests another Host.
	PublicURL string

	// Rules are this replica's own. They serve only if the ledger holds none.
	Rules installation.Rules
}

type console struct{ Config }

// Handler serves the console at / and River UI beneath RiverUIPrefix.
func Handler(settings Config) (http.Handler, error) {
	c := &console{settings}
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", c.reading(c.overview))
	pages.Handle("GET /search", c.reading(c.search))
	pages.Handle("GET /notices", c.reading(c.list))
	pages.Handle("GET /notices/{id}", c.reading(c.notice))
	pages.Handle("GET /notices/{id}/standing", c.reading(c.standing))
	pages.Handle("GET /number", c.reading(c.number))
	pages.Handle("GET /customer/export", c.reading(c.exportCustomer))
	pages.Handle("GET /replies", c.reading(c.replies))
	pages.Handle("GET /cost", c.reading(c.cost))
	pages.Handle("GET /outbox", c.reading(c.outbox))
	pages.Handle("GET /runbook", c.reading(c.runbook))
	// Resolving also waits for the gateway.
	actionTimeout := readTimeout + c.Ledger.Timing().LookupTimeout()
	for path, action := range map[string]struct{ ask, do handler }{
		"/notices/{id}/cancel":  {c.askCancel, c.cancel},
		"/notices/{id}/resend":  {c.askResend, c.resend},
		"/notices/{id}/correct": {c.askCorrection, c.checkCorrection},
		"/notices/{id}/resolve": {c.askResolve, c.resolve},
		"/opt-outs/add":         {c.askOptOut("add-opt-out", "Add an opt-out"), c.addOptOut},
		"/opt-outs/lift":        {c.askOptOut("lift-opt-out", "Lift the opt-out"), c.liftOptOut},
		"/customer/forget":      {c.askForget, c.forget},
		"/pause":                {c.askPause(true), c.setPaused(true)},
		"/resume":               {c.askPause(false), c.setPaused(false)},
		"/resume/real":          {c.askDeclare("real", "Is this the real ledger"), c.declare(false)},
		"/resume/copy":          {c.askDeclare("copy", "Is this ledger a copy"), c.declare(true)},
	} {
		pages.Handle("GET "+path, c.asking(action.ask))
		pages.Handle("POST "+path, c.acting(maxFormBytes, actionTimeout, action.do))
	}
	for _, action := range []operator.Bulk{operator.BulkCancel(), operator.BulkResendMissed()} {
		pages.Handle("GET /bulk/"+action.Name, c.asking(c.askBulk(action)))
		pages.Handle("POST /bulk/"+action.Name, c.acting(maxBulkFormBytes, bulkTimeout, c.bulk(action)))
	}
	pages.Handle("GET /static/{file}", http.FileServerFS(static))
	pages.Handle("GET /", c.answering(func(http.ResponseWriter, *http.Request) error { return errNoPage }))

	mux := http.NewServeMux()
	mux.Handle(RiverUIPrefix+"/", withJobBar(c.RiverUI))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		pages.ServeHTTP(w, c.withHome(r))
	})
	return c.guard(mux)
}

// A handler that returns an error has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

func (c *console) answering(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			c.fail(w, r, err)
		}
	})
}

func (c *console) reading(handle handler) http.Handler {
	return c.answering(func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		err := handle(w, r.WithContext(ctx))
		if err == nil {
			c.logLookup(r)
		}
		return err
	})
}
