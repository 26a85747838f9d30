package service_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/service"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func status(handler http.Handler, method, path string, body io.Reader) int {
	request, answer := httptest.NewRequest(method, path, body), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+servicetest.APIToken)
	request.Header.Set("Content-Type", "application/json")
	handler.ServeHTTP(answer, request)
	return answer.Code
}

const offer = `{"id": "shipped-1", "to": "+12025550142", "text": "Your order has shipped."}`

// nameless is a shop's own gateway, whose provider will not name its workspace.
type nameless struct{ gateway.Gateway }

func (nameless) Identify(context.Context) error { return errors.New("no answer") }

func TestItSendsThroughTheShopsGatewayAndLeavesTheShopsPoolAlone(t *testing.T) {
	t.Parallel()
	ctx, shop := t.Context(), servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_PUBLIC_URL": ""}})
	// The password comes from a hook, as with a cloud's short-lived tokens.
	database := must(pgxpool.ParseConfig(shop.DatabaseURL + "&pool_max_conns=1&default_query_exec_mode=simple_protocol"))
	password := database.ConnConfig.Password
	database.ConnConfig.Password = ""
	database.BeforeConnect = func(_ context.Context, c *pgx.ConnConfig) error {
		c.Password = password
		return nil
	}
	pool := must(pgxpool.NewWithConfig(ctx, database))
	defer pool.Close()
	busy := must(pool.Acquire(ctx))
	defer busy.Release()

	core, logs := observer.New(zap.WarnLevel)
	settings := must(config.Load([]string{"SENDONCE_API_TOKEN=" + servicetest.APIToken}, 0))
	texts, err := service.Start(ctx, pool, settings, service.Options{Log: zap.New(core), Gateway: nameless{must(setup.NewGateway(shop.Settings()))}})
	require.NoError(t, err)
	require.Equal(t, 1, logs.FilterMessageSnippet("workspace is unknown").Len())
	require.Equal(t, http.StatusCreated, status(texts.Handler(), http.MethodPost, "/v1/notices", strings.NewReader(offer)))
	shop.AwaitSent("shipped-1")
	require.NoError(t, texts.Stop(ctx))
	require.NoError(t, texts.Stop(ctx), "a deferred Stop may follow")
	require.Len(t, shop.Sim.Texts("+12025550142"), 1)

	busy.Release()
	var changed int
	require.NoError(t, pool.QueryRow(ctx, `SELECT count(*) FROM pg_settings WHERE source = 'session'`).Scan(&changed))
	require.Zero(t, changed)
}

func TestStopWaitsForARequestInFlightAndRefusesTheNext(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	texts := must(service.Start(t.Context(), pgtest.Pool(t, shop.DatabaseURL), shop.Settings(), service.Options{NoWork: true}))
	body, client := io.Pipe()
	answered, stopped := make(chan int), make(chan error)
	go func() { answered <- status(texts.Handler(), http.MethodPost, "/v1/notices", body) }()
	must(io.WriteString(client, offer[:10]))

	go func() { stopped <- texts.Stop(t.Context()) }()
	require.Eventually(t, func() bool {
		return status(texts.Handler(), http.MethodGet, "/healthz", nil) == http.StatusServiceUnavailable
	}, servicetest.Patience, time.Millisecond)
	must(io.WriteString(client, offer[10:]))
	require.NoError(t, client.Close())
	require.Equal(t, http.StatusCreated, <-answered)
	require.NoError(t, <-stopped)
}

func TestStartNamesWhatItLacks(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	start := func(pool *pgxpool.Pool, settings config.Config) error {
		_, err := service.Start(t.Context(), pool, settings, service.Options{})
		return err
	}
	pool := pgtest.Pool(t, shop.DatabaseURL)
	require.ErrorContains(t, start(nil, shop.Settings()), "pool")
	require.ErrorContains(t, start(pool, config.Config{}), "config.Load")
	require.ErrorContains(t, start(pool, must(config.Load(nil, 0))), "twilio")
	require.ErrorIs(t, start(pgtest.Pool(t, pgtest.Empty(t)), shop.Settings()), migrations.ErrNeeded)
}
