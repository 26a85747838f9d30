package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"riverqueue.com/riverui"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/ops/console"
)

func (s *Service) addConsole(ctx context.Context) error {
	jobs, err := riverui.NewHandler(&riverui.HandlerOpts{
		Endpoints: riverui.NewEndpoints(s.river, nil), Logger: s.slog("riverui"), Prefix: console.RiverUIPrefix,
	})
	if err != nil {
		return fmt.Errorf("set up River UI: %w", err)
	}
	// River UI counts jobs in the background, which is waste when nobody can sign in.
	if s.settings.AdminPassword != "" || s.settings.SupportPassword != "" || len(s.settings.Users) > 0 {
		if err := jobs.Start(s.running); err != nil {
			return fmt.Errorf("start River UI: %w", err)
		}
	}
	rules := Rules(s.settings)
	rules.Brands, rules.Routes = s.routes.RouteNames(), map[string]ledger.RouteRules{}
	for _, route := range s.routes.Routes {
		contract := route.Gateway.Contract()
		rules.Routes[route.Name] = ledger.RouteRules{Gateway: contract.Name, Account: contract.Account, KeyLifetime: contract.KeyLifetime, Countries: route.Countries}
	}
	if err := s.ledger.StoreRules(ctx, rules, !s.noWork); err != nil {
		return fmt.Errorf("store the rules of sending: %w", err)
	}
	handler, err := console.Handler(console.Config{
		Ledger: s.ledger, Actions: s.actions, Outbox: s.outbox, RiverUI: jobs, Log: s.log,
		Thresholds:    alarm.Thresholds{PageCount: s.settings.PageCount, PageAge: s.settings.PageAge},
		AdminPassword: s.settings.AdminPassword, SupportPassword: s.settings.SupportPassword,
		PublicURL: s.settings.PublicURL, Users: s.settings.Users, Rules: rules,
	})
	if err != nil {
		return err
	}
	// With a method, this pattern would conflict with the other parts' routes.
	s.mux.Handle("/", handler)
	return nil
}

// Rules picks the settings on which a promise to a customer depends.
func Rules(settings config.Config) ledger.Rules {
	return ledger.Rules{
		QuietHours: settings.QuietHours, TimeZone: settings.TimeZone, Countries: settings.Countries, OnlyTo: settings.OnlyTo,
		ExpireAfter: settings.ExpireAfter, Settle: settings.Settle, AutoResends: settings.AutoResends, Mailing: mailingBrands(settings),
	}
}

func mailingBrands(settings config.Config) (names []string) {
	for _, brand := range append([]config.Brand{{Name: lifecycle.Default}}, settings.Brands...) {
		if settings.SMTPURL != "" && cmp.Or(brand.EmailFrom, settings.EmailFrom) != "" && !slices.Contains(names, brand.Name) {
			names = append(names, brand.Name)
		}
	}
	return names
}
