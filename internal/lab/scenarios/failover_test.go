package scenarios_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/migrations"
)

// One server plays both parts. The sessions that the service has while it is read-only stay so for good,
// as on a primary that was left behind, and only a new connection reaches the one that takes writes.
func TestAfterAFailoverEveryConnectionLeavesTheReadOnlyServer(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server, err := privatepg.Start(ctx, privatepg.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	require.NoError(t, migrations.Up(ctx, server.URL()))
	pgtest.Exec(t, server.URL(), outbox.Schema)
	own, service := server.URL()+"&default_transaction_read_only=off", server.URL()+"&application_name=replica"
	shop := servicetest.Start(t, servicetest.Options{
		Database: own, ExpectErrors: true, Env: servicetest.Env{"DATABASE_URL": service, "SENDONCE_OUTBOX_URL": service},
	})
	eventually := func(what string, done func() bool) {
		require.Eventually(t, done, servicetest.Patience, 50*time.Millisecond, what)
	}
	readiness := func(want int) func() bool {
		return func() bool {
			response, err := http.Get(shop.URL + "/readyz")
			return err == nil && response.Body.Close() == nil && response.StatusCode == want
		}
	}
	shop.Offer(servicetest.Notice(0))
	shop.AwaitSent("shipped-0")

	shop.Exec(`ALTER SYSTEM SET default_transaction_read_only = on`)
	shop.Exec(`SELECT pg_reload_conf()`)
	eventually("unready", readiness(http.StatusServiceUnavailable))
	shop.Exec(`ALTER ROLE postgres SET default_transaction_read_only = off`)
	shop.Exec(`CREATE TABLE left_behind AS SELECT pid FROM pg_stat_activity WHERE application_name = 'replica'`)
	require.Positive(t, shop.Count(`SELECT count(*) FROM left_behind`))

	eventually("no connection is left behind", func() bool {
		return shop.Count(`SELECT count(*) FROM pg_stat_activity JOIN left_behind USING (pid)`) == 0
	})
	eventually("ready", readiness(http.StatusOK))
	row, err := json.Marshal(servicetest.Notice(1))
	require.NoError(t, err)
	shop.Exec(`INSERT INTO sendonce_outbox (payload) VALUES ('` + string(row) + `')`)
	shop.AwaitSent("shipped-1")
	require.Equal(t, 2, shop.Sim.MessageCount())
}
