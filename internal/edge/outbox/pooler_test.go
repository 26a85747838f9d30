package outbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

// pooler starts a PgBouncer that wipes the session after every transaction, and returns its URL.
func pooler(t *testing.T, o *orders) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Skip("pgbouncer is not installed")
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	require.NoError(t, listener.Close())

	db := o.pool.Config().ConnConfig
	settings := fmt.Sprintf(`[databases]
orders = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_reset_query_always = 1
`, db.Host, db.Port, db.Database, db.User, db.Password, port)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o600))
	command := exec.CommandContext(t.Context(), program, file)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })

	url := fmt.Sprintf("postgres://shop@127.0.0.1:%d/orders?sslmode=disable", port)
	pool := pgtest.Pool(t, url)
	require.Eventually(t, func() bool { return pool.Ping(t.Context()) == nil }, servicetest.Patience, 20*time.Millisecond)
	return url
}

func TestBehindATransactionPooler(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	var err error
	o.Outbox, err = outbox.Open(t.Context(), pooler(t, o), o.shop.Ledger, true)
	require.NoError(t, err)
	defer o.Close()
	for round := range 3 {
		o.ship(servicetest.Notice(round))
		o.insert("not JSON")
		o.requireCounts(2, int64(round))
		o.sweep()
		o.requireCounts(0, int64(round+1))
	}
	require.Equal(t, 3, o.stored())
}
