package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/service"
)

func TestAProgramsOwnGatewayIsTheRouteDefaultBesideTheFilesRoutes(t *testing.T) {
	t.Parallel()
	ctx, shop := t.Context(), servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_PUBLIC_URL": ""}})
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, []byte(`
routes:
  bird: {gateway: bird, api_key: "${KEY}", from: "`+simulator.BirdFrom+`", base_url: "`+shop.SimURL+`"}
brands:
  acme: {routes: [bird]}
  zenith: {routes: [default, bird]}`), 0o600))
	environ := []string{"SENDONCE_CONFIG=" + path, "SENDONCE_API_TOKEN=" + servicetest.APIToken, "SENDONCE_ATTEMPT_TIMEOUT=1m"}
	pool, own := pgtest.Pool(t, shop.DatabaseURL), service.Options{Gateway: must(setup.NewGateway(shop.Settings()))}

	_, err := service.Start(ctx, pool, must(config.Load(environ, 0)), own)
	require.ErrorContains(t, err, "line 3: routes.bird.api_key reads ${KEY}")
	settings := must(config.Load(append(environ, "KEY="+simulator.BirdKey), 0))
	_, err = service.Start(ctx, pool, settings, service.Options{})
	require.ErrorContains(t, err, "no route default")

	texts := must(service.Start(ctx, pool, settings, own))
	for brand, want := range map[string]struct{ to, from string }{
		"default": {servicetest.Phone(1), simulator.From}, "acme": {servicetest.Phone(2), simulator.BirdFrom}, "zenith": {servicetest.Phone(3), simulator.From},
	} {
		body := `{"id": "` + brand + `", "brand": "` + brand + `", "to": "` + want.to + `", "text": "Hi"}`
		require.Equal(t, http.StatusCreated, status(texts.Handler(), http.MethodPost, "/v1/notices", strings.NewReader(body)))
		shop.AwaitSent(brand)
		received := shop.Sim.Texts(want.to)
		require.Len(t, received, 1)
		require.Equal(t, want.from, received[0].From)
	}
	require.NoError(t, texts.Stop(ctx))
}
