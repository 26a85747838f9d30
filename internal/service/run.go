package service

import (
	"context"
	"fmt"
	"net"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/setup"
)

// Run serves at the settings' address until ctx ends, and then stops.
func Run(ctx context.Context, settings config.Config, options Options) (err error) {
	log := options.Log
	logWhatIsOff(log, settings)
	// The address is taken first, so that a replica which cannot serve works no job either.
	if options.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", settings.Addr); err != nil {
		return fmt.Errorf("SENDONCE_ADDR: %w", err)
	}
	s, err := Start(ctx, settings, options)
	if err != nil {
		return err
	}
	log.Info("serving", zap.Stringer("addr", s.Addr()), zap.String("gateway", settings.Gateway), zap.Bool("working", !options.NoWork))
	<-ctx.Done()

	log.Info("stopping; a second signal exits at once")
	// A lookup or a mail is the longest call in flight, and the minute is for recording it on a slow database.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(s.ledger.Timing().LookupTimeout(), setup.MailTimeout(settings))+time.Minute)
	defer cancel()
	if err := s.Stop(ctx); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

func logWhatIsOff(log *zap.Logger, settings config.Config) {
	for _, way := range []struct {
		name, message string
		on            bool
	}{
		{"SENDONCE_API_TOKEN", "the HTTP API is off", settings.APIToken != "" || len(settings.Tokens) > 0},
		{"SENDONCE_ADMIN_PASSWORD", "the console and River UI are off for admin", settings.AdminPassword != "" || len(settings.Users) > 0 || settings.SignOn.Issuer != ""},
		{"SENDONCE_SUPPORT_PASSWORD", "the console and River UI are off for support", settings.SupportPassword != "" || len(settings.Users) > 0 || settings.SignOn.Issuer != ""},
		{"SENDONCE_OUTBOX_URL", "the outbox is off", settings.OutboxURL != ""},
		{"SENDONCE_PUBLIC_URL", "status callbacks are off", settings.PublicURL != ""},
	} {
		if !way.on {
			log.Info(way.message, zap.String("unset", way.name))
		}
	}
}
