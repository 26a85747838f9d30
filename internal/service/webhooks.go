package service

import (
	"context"
	"slices"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/edge/webhook"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/setup"
)

func (s *Service) addWebhooks(ctx context.Context, jobs *river.Config) error {
	on, features := s.settings.WebhookURL != "", setup.WebhookFeatures(s.settings)
	hooks := webhook.Config{
		Allowed: s.mayUse(s.settings.WebhookURL), URL: s.settings.WebhookURL, Secrets: []string{s.settings.WebhookSecret},
		Notices: slices.Contains(features, installation.FeatureWebhooks), Outbox: slices.Contains(features, installation.FeatureOutboxWebhooks),
		Replies: slices.Contains(features, installation.FeatureReplyWebhooks),
		Ledger:  s.ledger, Health: channel.NewReporter(installation.Webhooks, s.ledger, s.log), Log: s.log, Tracer: s.tracer,
	}
	if second := s.settings.WebhookSecondSecret; second != "" {
		hooks.Secrets = append(hooks.Secrets, second)
	}
	if err := webhook.Register(s.running, jobs, hooks); err != nil {
		return err
	}
	if !on && s.noWork {
		return nil
	}
	// The receiver that answered 410 may have been mended, replaced or given up since.
	if err := rivertable.Of(s.ledger).ResumeWebhooks(ctx); err != nil || !on {
		return err
	}
	if webhook.AnyShort(hooks.Secrets...) {
		s.log.Warn("SENDONCE_WEBHOOK_SECRET is under 24 bytes, so it could be guessed; docs/integrate/webhooks.md says how to replace it")
	}
	s.run(hooks.Health.Run)
	return nil
}
