package service

import (
	"context"
	"slices"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/edge/webhook"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/channel"
)

func (s *Service) addWebhooks(ctx context.Context, jobs *river.Config) error {
	on, events := s.settings.WebhookURL != "", s.settings.WebhookEvents
	hooks := webhook.Config{
		URL: s.settings.WebhookURL, Secrets: []string{s.settings.WebhookSecret},
		Notices: on && (len(events) == 0 || slices.Contains(events, "notice")), Outbox: on && slices.Contains(events, "outbox"),
		Replies: on && slices.Contains(events, "reply"),
		Ledger:  s.ledger, Health: channel.NewReporter(ledger.Webhooks, s.ledger, s.log), Log: s.log,
	}
	if second := s.settings.WebhookSecondSecret; second != "" {
		hooks.Secrets = append(hooks.Secrets, second)
	}
	if err := webhook.Register(s.running, jobs, hooks); err != nil {
		return err
	}
	// A replica that only takes notices need not know the URL, so its silence switches nothing off.
	if !on && s.noWork {
		return nil
	}
	if err := s.ledger.SetFeature(ctx, ledger.FeatureWebhooks, hooks.Notices); err != nil {
		return err
	}
	if err := s.ledger.SetFeature(ctx, ledger.FeatureOutboxWebhooks, hooks.Outbox); err != nil {
		return err
	}
	if err := s.ledger.SetFeature(ctx, ledger.FeatureReplyWebhooks, hooks.Replies); err != nil {
		return err
	}
	// The receiver that answered 410 may have been mended or replaced since.
	if err := s.ledger.ResumeWebhooks(ctx); err != nil {
		return err
	}
	if !on {
		return s.ledger.ForgetChannel(ctx, ledger.Webhooks)
	}
	if webhook.AnyShort(hooks.Secrets...) {
		s.log.Warn("SENDONCE_WEBHOOK_SECRET is under 24 bytes, so it could be guessed; docs/webhooks.md says how to replace it")
	}
	s.run(hooks.Health.Run)
	return nil
}
