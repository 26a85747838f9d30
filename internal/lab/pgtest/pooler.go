package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// PoolerSize is how many server connections a Pooler has.
const PoolerSize = 4

// Pooler starts a PgBouncer in transaction mode before the database at url, and returns its URL.
// As in production, it resets nothing between transactions, so what one client leaves the next finds.
func Pooler(tb testing.TB, url string) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		tb.Skip("pgbouncer is not installed")
	}
	require.NoError(tb, err)
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	port := listener.Addr().(*net.TCPAddr).Port
	require.NoError(tb, listener.Close())

	db, err := pgx.ParseConfig(url)
	require.NoError(tb, err)
	settings := fmt.Sprintf(`[databases]
shop = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
`, db.Host, db.Port, db.Database, db.User, db.Password, port, PoolerSize)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	file := filepath.Join(tb.TempDir(), "pgbouncer.ini")
	require.NoError(tb, os.WriteFile(file, []byte(settings), 0o600))
	// The test's context ends before its cleanups, which may still need the pooler.
	command := exec.Command(program, file) //nolint:noctx
	require.NoError(tb, command.Start())
	tb.Cleanup(func() {
		require.NoError(tb, command.Process.Kill())
		_ = command.Wait() // It reports the kill.
	})

	pooled := fmt.Sprintf("postgres://shop@127.0.0.1:%d/shop?sslmode=disable", port)
	pool := Pool(tb, pooled)
	require.Eventually(tb, func() bool { return pool.Ping(tb.Context()) == nil }, patience, 20*time.Millisecond)
	return pooled
}
