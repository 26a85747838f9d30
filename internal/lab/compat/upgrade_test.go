package compat_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

// upgrade is a shop that ships without pause while it changes builds.
type upgrade struct {
	t       *testing.T
	environ []string
	pool    *pgxpool.Pool
	sim     *simulator.Simulator
	simURL  string
	// next numbers the notices, and shipped counts those that were acknowledged.
	next, shipped atomic.Int64
	// api is the URL of the replica that takes the offers over HTTP.
	api atomic.Pointer[string]
}

func newUpgrade(t *testing.T) (_ *upgrade, database string) {
	t.Parallel()
	database = pgtest.Empty(t)
	sim, simURL := simtest.Start(t, simulator.Options{})
	return &upgrade{t: t, pool: pgtest.Pool(t, database), sim: sim, simURL: simURL, environ: []string{
		// Nothing is inherited, so no real gateway, database or pager can be reached.
		"DATABASE_URL=" + database, "SENDONCE_OUTBOX_URL=" + database, "SENDONCE_ADDR=127.0.0.1:0", "SENDONCE_API_TOKEN=" + servicetest.APIToken,
		"TWILIO_ACCOUNT_SID=" + simulator.AccountSID, "TWILIO_AUTH_TOKEN=" + simulator.AuthToken, "TWILIO_FROM=" + simulator.From, "TWILIO_BASE_URL=" + simURL,
		"BIRD_API_KEY=" + simulator.BirdKey, "BIRD_FROM=" + simulator.BirdFrom, "BIRD_BASE_URL=" + simURL,
		"SENDONCE_ATTEMPT_TIMEOUT=20s", "SENDONCE_RECONCILE_EVERY=1s", "SENDONCE_CONCURRENCY=10",
	}}, database
}

// upgradeUnderLoad applies every later migration beside the released serve, runs both builds
// side by side, and goes back to the release. No shipment may fail, and each phone gets one text.
func upgradeUnderLoad(t *testing.T, released, present string) {
	u, database := newUpgrade(t)
	u.run(released, "migrate")
	pgtest.Exec(t, database, u.run(released, "outbox", "schema"))
	old := u.serve(released)
	u.api.Store(&old.url)
	stopShipping := u.startShipping()
	u.awaitTraffic()

	u.migrateDuringADump(present)
	u.awaitTraffic()
	replacement := u.serve(present)
	u.awaitTraffic()
	u.api.Store(&replacement.url)
	u.awaitTraffic()

	u.run(released, "migrate")
	restarted := u.serve(released)
	u.awaitTraffic()
	stopShipping()
	u.requireOneTextEach()
	for _, binary := range []string{released, present} {
		u.run(binary, "status")
		require.Contains(t, u.run(binary, "show", "shipped-0"), u.sim.Texts(servicetest.Phone(0))[0].ID)
	}
	for _, replica := range []replica{old, replacement, restarted} {
		replica.stop()
	}
}

func (u *upgrade) command(binary string, args ...string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), binary, args...)
	command.Env = u.environ
	return command
}

func (u *upgrade) run(binary string, args ...string) string {
	u.t.Helper()
	output, err := u.command(binary, args...).CombinedOutput()
	require.NoError(u.t, err, "%v: %s", args, output)
	return string(output)
}

func (u *upgrade) eventually(what string, done func() bool) {
	u.t.Helper()
	for giveUp := time.Now().Add(servicetest.Patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.False(u.t, u.t.Failed() || time.Now().After(giveUp), "gave up waiting until "+what)
	}
}

func (u *upgrade) count(sql string) (count int64) {
	require.NoError(u.t, u.pool.QueryRow(u.t.Context(), sql).Scan(&count))
	return count
}

type replica struct {
	url  string
	stop func()
}

var servingAt = regexp.MustCompile(`"serving".*"addr":"([^"]+)"`)

func (u *upgrade) serve(binary string, flags ...string) replica {
	file, err := os.Create(filepath.Join(u.t.TempDir(), "log"))
	require.NoError(u.t, err)
	defer file.Close()
	log := func() string {
		content, err := os.ReadFile(file.Name())
		require.NoError(u.t, err)
		return string(content)
	}
	command := u.command(binary, append([]string{"serve"}, flags...)...)
	command.Stderr = file
	require.NoError(u.t, command.Start())
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Log(binary, "logged:\n", log())
		}
	})
	u.eventually("a replica serves", func() bool { return servingAt.MatchString(log()) })
	return replica{"http://" + servingAt.FindStringSubmatch(log())[1], func() {
		// A statement that the other build's schema refuses shows here, even if a retry or the other build hid it.
		assert.NotRegexp(u.t, `SQLSTATE (0A|22|23|42|P0)`, log())
		require.NoError(u.t, command.Process.Signal(syscall.SIGTERM))
		require.NoError(u.t, command.Wait())
	}}
}

// migrateDuringADump shows that shipments pass a migration which cannot get its lock.
func (u *upgrade) migrateDuringADump(binary string) {
	dump, err := u.pool.BeginTx(u.t.Context(), pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM sendonce.notice LIMIT 1`})
	require.NoError(u.t, err)
	defer func() { _ = dump.Rollback(context.Background()) }()
	var output bytes.Buffer
	migrate := u.command(binary, "migrate")
	migrate.Stderr = &output
	require.NoError(u.t, migrate.Start())
	u.eventually("the migration waits", func() bool {
		return u.count(`SELECT count(*) FROM pg_locks WHERE NOT granted AND mode = 'AccessExclusiveLock' AND locktype = 'relation'
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) > 0
	})
	u.awaitTraffic()
	require.NoError(u.t, dump.Rollback(u.t.Context()))
	err = migrate.Wait()
	require.NoError(u.t, err, output.String())
}
