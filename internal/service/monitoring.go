package service

import (
	"context"
	"fmt"
	"net/url"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/monitor/metrics"
	"github.com/sendonce/sendonce/internal/monitor/pager"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/routing"
)

func (s *Service) addMonitoring(ctx context.Context) error {
	limits := alarm.Thresholds{PageCount: s.settings.PageCount, PageAge: s.settings.PageAge}
	var readOutbox func(context.Context) (outbox.Summary, error)
	if s.outbox != nil {
		readOutbox = s.outbox.Summary
	}
	scrapes := metrics.New(metrics.Config{
		Token: s.settings.MetricsToken, Thresholds: limits, Ledger: report.Of(s.ledger).Status, Outbox: readOutbox, Log: s.log,
		OptOuts: s.customers().OptOutCounts, Writable: s.writable, Routes: routing.Names(s.routes.Routes),
	})
	s.observeAttempt, s.observeRoute = scrapes.ObserveAttempt, scrapes.ObserveRoute
	s.mux.Handle("GET /metrics", scrapes)

	if s.settings.PagerDutyRoutingKey == "" {
		s.log.Warn("the pager is off: set PAGERDUTY_ROUTING_KEY, or alert on /metrics, or nobody will be paged")
		return nil
	}
	// Read now, because the page for an unreachable database needs it.
	name, err := installation.Of(s.ledger).Name(ctx)
	if err != nil {
		return fmt.Errorf("start the pager: %w", err)
	}
	pages := pager.New(pager.Config{
		EventsURL: s.settings.PagerDutyEventsURL, RoutingKey: s.settings.PagerDutyRoutingKey,
		// The address tells production from a staging copy of its database.
		Installation: name, PublicURL: s.settings.PublicURL, Database: home.AddressOf(s.ledger.Pool().Config().ConnConfig),
		Source: s.pageSource(), ConsoleURL: s.settings.PublicURL, Warnings: s.settings.PageWarnings,
		Thresholds: limits, Ledger: report.Of(s.ledger).Status, Writable: s.writable, Outbox: readOutbox, Log: s.log,
	})
	s.run(func(ctx context.Context) { pages.Run(ctx, s.settings.ReconcileEvery) })
	return nil
}

func (s *Service) pageSource() string {
	if public, err := url.Parse(s.settings.PublicURL); err == nil && public.Host != "" {
		return public.Host
	}
	database := s.ledger.Pool().Config().ConnConfig
	return database.Host + "/" + database.Database
}
