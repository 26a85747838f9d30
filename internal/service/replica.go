package service

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/setup"
)

// publish tells the ledger of this replica's settings, for as long as it runs.
func (s *Service) publish(ctx context.Context) error {
	replica := installation.Replica{ID: s.id, Working: !s.noWork, Features: setup.WebhookFeatures(s.settings), Rules: s.rules()}
	if replica.Working {
		if replica.Queues = s.queues; s.settings.Rate > 0 {
			replica.Features = append(replica.Features, installation.FeatureRate)
		}
	}
	if err := installation.Of(s.ledger).Publish(ctx, replica); err != nil {
		return fmt.Errorf("publish this replica's settings: %w", err)
	}
	s.run(func(ctx context.Context) { s.keepPublishing(ctx, replica) })
	return nil
}

func (s *Service) keepPublishing(ctx context.Context, replica installation.Replica) {
	defer s.retire(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(installation.PublishEvery):
		}
		turn, cancel := context.WithTimeout(ctx, installation.PublishEvery)
		err := installation.Of(s.ledger).Publish(turn, replica)
		cancel()
		if err == nil {
			s.unpublished.Store(0)
		} else if s.unpublished.Add(1) == 1 && ctx.Err() == nil {
			s.log.Warn("could not tell the ledger that this replica runs", zap.Error(err))
		}
	}
}

func (s *Service) retire(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readyTimeout)
	defer cancel()
	if err := installation.Of(s.ledger).Retire(ctx, s.id); err != nil {
		s.log.Warn("could not tell the ledger that this replica stops; the others will notice within a minute", zap.Error(err))
	}
}

// rules is Rules with this replica's brands and routes.
func (s *Service) rules() installation.Rules {
	rules := setup.Rules(s.settings)
	rules.Brands, rules.Routes = s.routes.RouteNames(), map[string]installation.RouteRules{}
	rules.DailyLimits = s.settings.DailyLimits()
	for _, route := range s.routes.Routes {
		contract := route.Gateway.Contract()
		rules.Routes[route.Name] = installation.RouteRules{Gateway: contract.Name, Account: contract.Account, KeyLifetime: contract.KeyLifetime, Countries: route.Countries}
	}
	return rules
}
