package service

import (
	"context"
	"fmt"

	"riverqueue.com/riverui"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/ops/console"
)

func (s *Service) addConsole(context.Context) error {
	jobs, err := riverui.NewHandler(&riverui.HandlerOpts{
		Endpoints: riverui.NewEndpoints(s.river, nil), Logger: s.slog("riverui"), Prefix: console.RiverUIPrefix,
	})
	if err != nil {
		return fmt.Errorf("set up River UI: %w", err)
	}
	// River UI counts jobs in the background, which is waste when nobody can sign in.
	if s.settings.AdminPassword != "" || s.settings.SupportPassword != "" || len(s.settings.Users) > 0 || s.settings.SignOn.Issuer != "" {
		if err := jobs.Start(s.running); err != nil {
			return fmt.Errorf("start River UI: %w", err)
		}
	}
	handler, err := console.Handler(console.Config{
		Ledger: s.ledger, Actions: s.actions, Outbox: s.outbox, RiverUI: jobs, Log: s.log,
		Thresholds:    alarm.Thresholds{PageCount: s.settings.PageCount, PageAge: s.settings.PageAge},
		AdminPassword: s.settings.AdminPassword, SupportPassword: s.settings.SupportPassword,
		PublicURL: s.settings.PublicURL, Users: s.settings.Users, SignOn: s.settings.SignOn, Rules: s.rules(),
	})
	if err != nil {
		return err
	}
	// With a method, this pattern would conflict with the other parts' routes.
	s.mux.Handle("/", handler)
	return nil
}
