package service_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/service"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleStart() {
	ctx := context.Background()
	server := must(privatepg.Start(ctx, privatepg.Options{})) // Any Postgres will do.
	defer func() { _ = server.Stop() }()
	if err := migrations.Up(ctx, server.URL()); err != nil {
		panic(err)
	}
	pool := must(pgxpool.New(ctx, server.URL()))
	defer pool.Close()
	environ := []string{ // In a real program, os.Environ().
		"TWILIO_ACCOUNT_SID=" + simulator.AccountSID, "TWILIO_AUTH_TOKEN=" + simulator.AuthToken,
		"TWILIO_FROM=+12025550100", "TWILIO_BASE_URL=http://127.0.0.1:1",
	}

	texts := must(service.Start(ctx, pool, must(config.Load(environ, config.NeedGateway)), service.Options{}))
	answer := httptest.NewRecorder()
	texts.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/readyz", nil))
	fmt.Print(answer.Body)
	fmt.Println(texts.Stop(ctx))
	// Output:
	// ready
	// <nil>
}
