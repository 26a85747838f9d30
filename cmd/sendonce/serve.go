package main

import (
	"context"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/migrations"
)

// The live heap is small, so at Go's default of 100 a busy process spends a fifth of its time collecting.
const gcPercent = 500

func serveCommand(env environment) *cobra.Command {
	var noWork bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Take notices, send them and reconcile them",
		Long: `Run the HTTP API, the console, the send worker and the reconciler. Any number of
replicas may share one database. The log goes to standard error, as JSON.

SIGTERM or Ctrl-C lets the attempts in flight finish and be recorded. A second
signal exits at once, and leaves those attempts to the reconciler.`,
		Example: `  sendonce serve
  sendonce serve --no-work`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, config.NeedDatabase|config.NeedGateway)
			if err != nil {
				return err
			}
			log := service.NewLogger(cmd.ErrOrStderr(), settings.LogLevel)
			explainSettings(log, env, settings)
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			ctx := cmd.Context()
			running, err := service.Start(ctx, settings, service.Options{Log: log, NoWork: noWork})
			if err != nil {
				return err
			}
			<-ctx.Done()

			log.Info("stopping; a second signal exits at once")
			// A lookup is the longest call in flight. The minute is for recording it on a slow database.
			patience := running.Ledger().Timing().LookupTimeout() + time.Minute
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
			defer cancel()
			if err := running.Stop(ctx); err != nil {
				return err
			}
			log.Info("stopped")
			return nil
		},
	}
	cmd.Flags().BoolVar(&noWork, "no-work", false, "take notices, and work no jobs")
	return cmd
}

func explainSettings(log *zap.Logger, env environment, settings config.Config) {
	for _, name := range config.Unknown(env) {
		log.Warn("this is not a setting, so it is ignored; see docs/settings.md", zap.String("name", name))
	}
	for _, way := range []struct{ name, value, message string }{
		{"SENDONCE_API_TOKEN", settings.APIToken, "the HTTP API is off"},
		{"SENDONCE_ADMIN_PASSWORD", settings.AdminPassword, "the console and River UI are off for admin"},
		{"SENDONCE_SUPPORT_PASSWORD", settings.SupportPassword, "the console and River UI are off for support"},
		{"SENDONCE_OUTBOX_URL", settings.OutboxURL, "the outbox is off"},
		{"SENDONCE_PUBLIC_URL", settings.PublicURL, "status callbacks are off"},
	} {
		if way.value == "" {
			log.Info(way.message, zap.String("unset", way.name))
		}
	}
}

func migrateCommand(env environment) *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the database schema",
		Long: `Create or upgrade the schema "sendonce" in DATABASE_URL. It is safe to run again,
and to run from several places at once.`,
		Example: `  DATABASE_URL=postgres://localhost/shop sendonce migrate`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, config.NeedDatabase)
			if err != nil {
				return err
			}
			if err := migrations.Up(cmd.Context(), settings.DatabaseURL); err != nil {
				return err
			}
			return printPage(cmd.OutOrStdout(), func(p *page) { p.row("The schema is up to date.") })
		},
	}
}
