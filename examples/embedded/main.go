// Command embedded runs sendonce inside a shop's own program, with a gateway of its own:
//
//	DATABASE_URL=postgres://... SENDONCE_API_TOKEN=... ACME_URL=https://... ACME_ACCOUNT=... ACME_KEY=... go run ./examples/embedded
//
// With arguments, it runs audit, doctor or resolve on that gateway instead.
package main

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/examples/embedded/acme"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/service"
)

func main() {
	provider, err := acme.New(os.Getenv("ACME_URL"), os.Getenv("ACME_ACCOUNT"), os.Getenv("ACME_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if len(os.Args) > 1 {
		os.Exit(service.Command(ctx, os.Args[1:], os.Environ(), provider))
	}
	err = serve(ctx, provider)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, provider *acme.Gateway) error {
	// Without config.NeedGateway, no setting of Twilio's or Bird's is required.
	settings, err := config.Load(os.Environ(), config.NeedDatabase)
	if err != nil {
		return err
	}
	// Sampling would drop log lines that look alike, though each is about a different notice.
	logging := zap.NewProductionConfig()
	logging.Sampling = nil
	logger, err := logging.Build()
	if err != nil {
		return err
	}
	if err := migrations.Up(ctx, settings.DatabaseURL); err != nil {
		return err
	}
	pool, err := pgxpool.New(ctx, settings.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Addr)
	if err != nil {
		return err
	}

	texts, err := service.Start(ctx, pool, settings, service.Options{Log: logger, Gateway: provider})
	if err != nil {
		return err
	}
	server := &http.Server{Handler: texts.Handler(), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case <-ctx.Done():
	case err = <-failed:
	}

	// The service stops first, so that the server still takes the last attempts' callbacks.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return errors.Join(err, texts.Stop(ctx), server.Shutdown(ctx))
}
