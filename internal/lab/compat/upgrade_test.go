package compat_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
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
		"SENDONCE_ATTEMPT_TIMEOUT=8s", "SENDONCE_SETTLE=6s", "SENDONCE_RECONCILE_EVERY=1s", "SENDONCE_CONCURRENCY=10", "SENDONCE_PUBLIC_URL=" + publicURL,
	}}, database
}

// upgradeWithoutStopping migrates beside a released serve that nobody has stopped. No shipment may fail,
// that build must do nothing more, and once this one runs each phone has one text.
func upgradeWithoutStopping(t *testing.T, released, present string) {
	u, database := newUpgrade(t)
	u.run(released, "migrate")
	pgtest.Exec(t, database, u.run(released, "outbox", "schema"))
	old := u.serve(released)
	stopShipping := u.startShipping()
	u.awaitTraffic()

	u.migrateDuringADump(present)
	attempts, inOutbox := u.count(countAttempts), u.count(`SELECT count(*) FROM sendonce_outbox`)
	u.eventually("the old build has failed to send, and the outbox has filled", func() bool {
		return strings.Contains(old.log(), "the ledger did not answer") && u.count(`SELECT count(*) FROM sendonce_outbox`) > inOutbox+100
	})
	require.Equal(t, attempts, u.count(countAttempts))
	for _, command := range []string{"serve", "migrate", "status"} {
		require.Error(t, u.command(released, command).Run(), "the old build's "+command)
	}
	require.GreaterOrEqual(t, u.callBack(old), http.StatusInternalServerError)
	require.Zero(t, u.count(`SELECT count(problem) FROM sendonce_outbox`))

	replacement := u.serve(present)
	u.awaitTraffic()
	stopShipping()
	// The old build still takes jobs and puts them back, and chance decides how often it wins the same one.
	old.stop()
	u.requireOneTextEach()
	require.Less(t, u.callBack(replacement), http.StatusMultipleChoices)
	require.Contains(t, u.run(present, "show", "shipped-0"), u.sim.Texts(servicetest.Phone(0))[0].ID)
	require.NotRegexp(t, `SQLSTATE (0A|22|23|42|P0)`, replacement.log())
	replacement.stop()
}

const countAttempts = `SELECT sum(attempts) FROM sendonce.entry`

// publicURL is where Twilio would call back. Nothing listens there, so the test brings each callback itself.
const publicURL = "http://127.0.0.1:1"

// callBack reports the first notice as delivered, and returns the status of the answer.
func (u *upgrade) callBack(to replica) int {
	path := "/twilio/status?key=" + gateway.Key("shipped-0")
	form := url.Values{"MessageSid": {u.sim.Texts(servicetest.Phone(0))[0].ID}, "MessageStatus": {"delivered"}}
	signature := hmac.New(sha1.New, []byte(simulator.AuthToken))
	signature.Write([]byte(publicURL + path + "MessageSid" + form.Get("MessageSid") + "MessageStatusdelivered"))
	request, err := http.NewRequest(http.MethodPost, to.url+path, strings.NewReader(form.Encode()))
	require.NoError(u.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Twilio-Signature", base64.StdEncoding.EncodeToString(signature.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	require.NoError(u.t, err)
	defer response.Body.Close()
	return response.StatusCode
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
	log  func() string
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
	return replica{"http://" + servingAt.FindStringSubmatch(log())[1], log, func() {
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
	shipped := u.shipped.Load()
	u.eventually("shipments pass it", func() bool { return u.shipped.Load() > shipped+60 })
	require.NoError(u.t, dump.Rollback(u.t.Context()))
	err = migrate.Wait()
	require.NoError(u.t, err, output.String())
}
