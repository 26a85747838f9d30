package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// SetPaused pauses or resumes a brand, a route or, with no kind, all sending. It refuses a name that is neither
// in the running service's settings nor among those given, because a misspelt pause would stop nothing.
func (a Actions) SetPaused(ctx context.Context, scope installation.Pause, paused bool, configured ...installation.Brand) error {
	if !paused {
		if standing, err := home.Of(a.Ledger).Standing(ctx); err != nil {
			return err
		} else if standing.Halt == notice.WaitMoved {
			return home.ErrMoved
		}
	}
	if scope.Kind == "" {
		return installation.Of(a.Ledger).SwitchPause(ctx, scope, paused)
	}
	brands, err := installation.Of(a.Ledger).Brands(ctx)
	if err != nil {
		return err
	}
	pauses, err := installation.Of(a.Ledger).Pauses(ctx)
	if err != nil {
		return err
	}
	var known []string
	for _, brand := range slices.Concat(brands, configured) {
		if scope.Kind == installation.PauseBrand {
			known = append(known, brand.Name)
		} else {
			known = append(known, brand.Routes...)
		}
	}
	for _, pause := range pauses {
		if pause.Kind == scope.Kind {
			known = append(known, pause.Name)
		}
	}
	if slices.Sort(known); !slices.Contains(known, scope.Name) {
		return lifecycle.Refusal(fmt.Sprintf("there is no %s %q; choose from %s", scope.Kind, scope.Name, strings.Join(slices.Compact(known), ", ")))
	}
	return installation.Of(a.Ledger).SwitchPause(ctx, scope, paused)
}
