package service

import (
	"context"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/edge/webhook"
	"github.com/sendonce/sendonce/internal/ledger"
)

func (s *Service) addWebhooks(ctx context.Context, jobs *river.Config) error {
	if err := webhook.Register(s.running, jobs, webhook.Config{URL: s.settings.WebhookURL, Secret: s.settings.WebhookSecret, Log: s.log}); err != nil {
		return err
	}
	on := s.settings.WebhookURL != ""
	// A replica that only takes notices need not know the URL, so its silence switches nothing off.
	if !on && s.noWork {
		return nil
	}
	return s.ledger.SetFeature(ctx, ledger.FeatureWebhooks, on)
}
