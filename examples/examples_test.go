// Package examples_test runs each example as its own instructions say, against the real service.
package examples_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func run(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func psql(t *testing.T, database string, args ...string) *exec.Cmd {
	t.Helper()
	program, err := exec.LookPath("psql")
	if err != nil {
		var bin string
		require.NoError(t, pgtest.Pool(t, database).QueryRow(t.Context(), `SELECT setting FROM pg_config WHERE name = 'BINDIR'`).Scan(&bin))
		program = filepath.Join(bin, "psql")
		require.FileExists(t, program, "the examples need psql; install the Postgres client")
	}
	return exec.CommandContext(t.Context(), program, append([]string{"--no-psqlrc", "--dbname", database}, args...)...)
}

func requireOneText(t *testing.T, shop *servicetest.Shop) {
	t.Helper()
	shop.AwaitSent("shipped-1042-1")
	shop.AwaitPasses(1)
	require.Equal(t, 1, shop.Sim.MessageCount())
	require.Equal(t, "Your order 1042 has shipped.", shop.Sim.Texts("+12025550142")[0].Body)
}

func TestOrderService(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "orderservice")
	run(t, exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, "./orderservice"))
	shop := servicetest.Start(t, servicetest.Options{})
	run(t, psql(t, shop.DatabaseURL, "-v", "password=test", "-f", "orderservice/setup.sql"))
	// A role outlives its database, and would be in the way of a second run.
	defer shop.Exec(`DROP OWNED BY order_service; DROP ROLE order_service`)
	asRole, err := url.Parse(shop.DatabaseURL)
	require.NoError(t, err)
	asRole.User = url.UserPassword("order_service", "test")
	ship := func(order string) string {
		command := exec.CommandContext(t.Context(), program, order)
		command.Env = append(os.Environ(), "ORDERS_URL="+asRole.String())
		return run(t, command)
	}

	require.Contains(t, ship("1042"), "created")
	require.Contains(t, ship("1042"), "repeated")
	require.Contains(t, ship("1043"), "invalid to:")
	require.Equal(t, 2, shop.Count(`SELECT count(shipped_at) FROM orders`), "a bad number does not stop a shipment")
	requireOneText(t, shop)
}

func TestOutboxFromPsql(t *testing.T) {
	t.Parallel()
	orders := pgtest.Empty(t)
	schema := psql(t, orders, "-v", "ON_ERROR_STOP=1")
	schema.Stdin = strings.NewReader(outbox.Schema)
	run(t, schema)
	for range 2 {
		run(t, psql(t, orders, "-v", "order=1042", "-f", "outbox/ship.sql"))
	}
	requireOneText(t, servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_OUTBOX_URL": orders}}))
}
