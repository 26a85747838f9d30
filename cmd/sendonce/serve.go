package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/postgres"
	wiring "github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/service"
)

// The live heap is small, so at Go's default of 100 a busy process spends a fifth of its time collecting.
const gcPercent = 500

// When large batches swell the live heap, six times its size would not fit a container of 256 MiB.
const softMemoryLimit = 160 << 20

func serveCommand(env environment) *cobra.Command {
	var noWork bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service, which takes notices and sends them",
		Long: `Run the service. It serves the HTTP API and the console, sends the notices, and
finds out what became of them. It needs DATABASE_URL and a gateway's settings.
Any number of copies may share one database. The log goes to standard error, as JSON.

SIGTERM or Ctrl-C lets the sends under way finish and be recorded. A second signal
exits at once, and those sends are later looked up in the gateway's log.`,
		Example: `  sendonce serve
  sendonce serve --no-work`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, config.NeedDatabase|config.NeedGateway)
			if err != nil {
				return err
			}
			log := wiring.NewLogger(cmd.ErrOrStderr(), settings.LogLevel)
			explainSettings(log, env, settings)
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(softMemoryLimit)
			}
			return serve(cmd.Context(), settings, service.Options{Log: log, NoWork: noWork})
		},
	}
	cmd.Flags().BoolVar(&noWork, "no-work", false, "only take notices, and leave the sending to other copies")
	return cmd
}

func serve(ctx context.Context, settings config.Config, options service.Options) error {
	log := options.Log
	// The address is taken first, so that a replica which cannot serve works no job either.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Addr)
	if err != nil {
		return fmt.Errorf("SENDONCE_ADDR: %w", err)
	}
	defer listener.Close()
	running, err := start(ctx, settings, options)
	if err != nil {
		return err
	}
	server := wiring.Serve(listener, running.Handler(), log)
	log.Info("serving", zap.Stringer("addr", listener.Addr()), zap.String("gateway", settings.Gateway), zap.Bool("working", !options.NoWork))
	<-ctx.Done()

	log.Info("stopping; a second signal exits at once")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wiring.StopLimit(settings))
	defer cancel()
	if err := errors.Join(running.Stop(ctx), wiring.Shutdown(ctx, server)); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

func start(ctx context.Context, settings config.Config, options service.Options) (*service.Service, error) {
	database, err := postgres.ParseURL(settings.DatabaseURL)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	pool, err := pgxpool.NewWithConfig(ctx, database)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	defer pool.Close() // The service opens connections of its own.
	return service.Start(ctx, pool, settings, options)
}

func explainSettings(log *zap.Logger, env environment, settings config.Config) {
	for _, name := range config.Unknown(env) {
		log.Warn("this is not a setting, so it is ignored; see docs/settings.md", zap.String("name", name))
	}
	for _, way := range []struct {
		name, message string
		on            bool
	}{
		{"SENDONCE_API_TOKEN", "the HTTP API is off", settings.APIToken != "" || len(settings.Tokens) > 0},
		{"SENDONCE_ADMIN_PASSWORD", "the console and River UI are off for admin", settings.AdminPassword != "" || len(settings.Users) > 0},
		{"SENDONCE_SUPPORT_PASSWORD", "the console and River UI are off for support", settings.SupportPassword != "" || len(settings.Users) > 0},
		{"SENDONCE_OUTBOX_URL", "the outbox is off", settings.OutboxURL != ""},
		{"SENDONCE_PUBLIC_URL", "status callbacks are off", settings.PublicURL != ""},
	} {
		if !way.on {
			log.Info(way.message, zap.String("unset", way.name))
		}
	}
}
