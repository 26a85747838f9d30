package service

import (
	"context"
	"errors"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/reconcile"
	"github.com/sendonce/sendonce/worker"
)

func (s *Service) newActions() operator.Actions {
	return operator.Actions{Ledger: s.ledger, Routes: s.routes}
}

// addWork registers the send job and the reconciler.
func (s *Service) addWork(jobs *river.Config) error {
	rules, err := policy.New(s.settings.QuietHours, s.settings.TimeZone, s.settings.Countries, s.settings.OnlyTo)
	if err != nil {
		return err
	}
	mail, err := setup.NewMail(s.settings)
	if err != nil {
		return err
	}
	gaps := lookup.NewGaps(s.ledger, s.routes, s.templates)
	heard := map[*routing.Route]chan struct{}{}
	for _, route := range s.routes.Routes {
		heard[route] = make(chan struct{})
	}
	worker.Register(s.running, jobs, worker.Config{
		Replica: s.id, Ledger: s.ledger, Routes: s.routes, Rules: rules, Templates: s.templates, Mail: mail, Log: s.log,
		Concurrency: s.settings.Concurrency, Rate: s.settings.Rate, Observe: s.observeAttempt, ObserveRoute: s.observeRoute, Gaps: gaps, Heard: heard, Tracer: s.tracer,
		DailyLimits: s.settings.DailyLimits(), OutboxSwept: s.outboxSwept,
	})
	reconcile.Register(s.running, jobs, reconcile.Config{
		Ledger: s.ledger, Customers: s.customers(), Routes: s.routes, Rules: rules, Log: s.log, Retain: s.settings.Retain, CanaryTo: s.settings.CanaryTo,
		Run: s.runIfWorking, Standing: s.lastStanding, Gaps: gaps, Heard: heard, Tracer: s.tracer,
	})
	return nil
}

func (s *Service) runIfWorking(task func(context.Context)) {
	if !s.noWork {
		s.run(task)
	}
}

// prepareWork runs once before this process works its first job.
func (s *Service) prepareWork(ctx context.Context) error {
	return errors.Join(rivertable.Of(s.ledger).EmptyOldLanes(ctx), rivertable.Of(s.ledger).WakeUnconfigured(ctx), rivertable.Of(s.ledger).RereadJobs(ctx))
}
