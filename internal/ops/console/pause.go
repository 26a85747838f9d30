package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// scope is what a pause is about: a brand, a route or, if it is zero, all sending.
type scope struct{ installation.Pause }

func readScope(query url.Values) (s scope, err error) {
	for _, kind := range []installation.PauseKind{installation.PauseBrand, installation.PauseRoute} {
		if !query.Has(string(kind)) {
			continue
		}
		if s.Kind != "" {
			return s, errNoPage
		}
		s.Kind, s.Name = kind, query.Get(string(kind))
	}
	return s, nil
}

func (s scope) String() string {
	if s.Kind == "" {
		return "sending"
	}
	return "the " + string(s.Kind) + " " + s.Name
}

func (s scope) ResumeURL() string {
	if s.Kind == "" {
		return "/resume"
	}
	return address("/resume", url.Values{string(s.Kind): {s.Name}})
}

func (s scope) is(p installation.Pause) bool { return p.Kind == s.Kind && p.Name == s.Name }

func (s scope) among(pauses []installation.Pause) bool { return slices.ContainsFunc(pauses, s.is) }

// pausedSince tells one pause of the scope from another. It is empty if the scope is not paused.
func (c *console) pausedSince(ctx context.Context, s scope, status report.Status) (string, error) {
	pauses, err := installation.Of(c.Ledger).Pauses(ctx)
	if status.PausedAt != nil {
		pauses = append(pauses, installation.Pause{Since: *status.PausedAt})
	}
	if i := slices.IndexFunc(pauses, s.is); i >= 0 {
		return pauses[i].Since.UTC().Format(time.RFC3339Nano), err
	}
	return "", err
}

type pausePage struct {
	frame
	Scope scope
	// Pause is true if the page confirms a pause, and false for a resume.
	Pause bool
	// Since goes into the form, so that a page left open lifts no later pause.
	Since string
	// Pending counts the notices of PendingFilter, which are those that a resume may let go.
	Pending       int64
	PendingFilter filter
	// Again counts the notices in doubt that a resume may let go too, as their gateway honours idempotency keys.
	Again int64
}

// Paused reports whether the scope is paused now.
func (p pausePage) Paused() bool { return p.Since != "" }

func (p pausePage) UnconfirmedURL() string {
	return filter{readback.Filter{State: notice.Unconfirmed, Brands: p.PendingFilter.Brands}}.URL()
}

func (c *console) countAgain(ctx context.Context, page *pausePage) error {
	stored, err := installation.Of(c.Ledger).Rules(ctx)
	if err != nil {
		return err
	}
	inDoubt := readback.Filter{Brands: page.PendingFilter.Brands, Narrow: readback.Narrow{TriedBefore: time.Now().Add(report.Day)}}
	if page.Scope.Kind == installation.PauseRoute {
		inDoubt.Route = page.Scope.Name
	}
	routes := cmp.Or(stored, &c.Rules).Routes
	return readback.Of(c.Ledger).EachPage(ctx, inDoubt, func(records []readback.Record) error {
		for _, r := range records {
			if route := routes[r.Entry.Route]; r.Entry.MayRepost(gateway.Contract{Name: route.Gateway, Account: route.Account, KeyLifetime: route.KeyLifetime}) {
				page.Again++
			}
		}
		return nil
	})
}

func (c *console) askPause(pause bool) handler {
	return func(w http.ResponseWriter, r *http.Request) (err error) {
		ctx, page := r.Context(), pausePage{Pause: pause, PendingFilter: filter{readback.Filter{State: notice.Pending}}}
		if page.Scope, err = readScope(r.URL.Query()); err != nil {
			return err
		}
		status, err := report.Of(c.Ledger).Status(ctx)
		if err != nil {
			return err
		}
		if page.Since, err = c.pausedSince(ctx, page.Scope, status); err != nil {
			return err
		}
		if page.Scope.Kind == installation.PauseBrand {
			page.PendingFilter.Brands = []string{page.Scope.Name}
		}
		if route := status.Route(page.Scope.Name); route != nil && page.Scope.Kind == installation.PauseRoute {
			page.PendingFilter.Brands = route.Brands
		}
		if err := c.countAgain(ctx, &page); err != nil {
			return err
		}
		if page.Pending, err = readback.Of(c.Ledger).Count(ctx, page.PendingFilter.Filter); err != nil {
			return err
		}
		page.frame = frameFor(w, r, capital(pauseVerb(pause))+" "+page.Scope.String(), "")
		return render(w, http.StatusOK, "pause", page)
	}
}

func (c *console) setPaused(pause bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		s, err := readScope(r.URL.Query())
		if err != nil {
			return err
		}
		if seen := r.PostForm.Get("since"); seen != "" {
			status, err := report.Of(c.Ledger).Status(r.Context())
			if err != nil {
				return err
			}
			if since, err := c.pausedSince(r.Context(), s, status); err != nil {
				return err
			} else if since != "" && since != seen {
				return refuse(w, r, "/", lifecycle.Refusal(s.String()+" was paused again after you opened that page"))
			}
		}
		s.By = operatorName(r)
		if err := c.Actions.SetPaused(r.Context(), s.Pause, pause); err != nil {
			return refuse(w, r, "/", err)
		}
		c.Log.Info("an operator acted", zap.String("action", pauseVerb(pause)), zap.Stringer("scope", s), zap.String("by", s.By))
		return redirect(w, r, "/", flash{done, capital(s.String()) + " is " + pauseVerb(pause) + "d."})
	}
}

func pauseVerb(pause bool) string {
	if pause {
		return "pause"
	}
	return "resume"
}
