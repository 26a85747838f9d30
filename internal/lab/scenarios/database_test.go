package scenarios_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

func TestLosingEveryConnectionMidCallNeedsNoRestart(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	s.Options.Env["DATABASE_URL"] = s.DatabaseURL + "&application_name=victim"
	s.Start()
	s.failReads(http.StatusInternalServerError)
	reply := make(chan struct{})
	s.Sim.Script(first.To, simulator.Fault{ReplyGate: reply})
	s.Offer(first)
	s.AwaitPosts(first.To, 1)

	require.Positive(t, s.Count(`SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
		WHERE application_name = 'victim' AND datname = current_database()`))
	close(reply)

	require.Equal(t, 1, s.AwaitSent(first.ID).Attempts, "the reply was recorded, since no lookup works")
	s.Offer(servicetest.Notice(1))
	s.AwaitSent(servicetest.Notice(1).ID)
	s.requireTexts(first.To, 1)
}

func TestCommitsAreSynchronousWhateverTheServersDefault(t *testing.T) {
	s := newShop(t, options{})
	s.Options.Env["DATABASE_URL"] = s.DatabaseURL + "&synchronous_commit=off"
	s.Exec(`CREATE TABLE commits (mode text);
		CREATE FUNCTION note_mode() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO commits VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER note_mode AFTER UPDATE OR DELETE ON sendonce.open DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_mode()`)
	s.Start()
	s.Offer(first)
	s.Await(first.ID, notice.Delivered)

	require.GreaterOrEqual(t, s.Count(`SELECT count(*) FROM commits`), 2)
	require.Zero(t, s.Count(`SELECT count(*) FROM commits WHERE mode <> 'on'`))
}

func TestItWorksBehindPgBouncerInTransactionMode(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_POLL_ONLY": "true", "SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "20s"}})
	pooled := startPgBouncer(t, s.DatabaseURL)
	s.Options.Env["DATABASE_URL"] = pooled
	require.NoError(t, migrations.Up(t.Context(), pooled))
	s.Start()
	t.Cleanup(s.Stop)
	s.AddReplica()

	const backlog = 200
	s.Sim.Spoil(1, 8, simulator.Reset(true), simulator.ServerError(true))
	s.Sim.Script(first.To, simulator.ServerError(false))
	pool, err := postgres.Open(t.Context(), pooled, postgres.Options{Pooled: true})
	require.NoError(t, err)
	defer pool.Close()
	_, err = enqueue.ManyTx(t.Context(), pool, servicetest.Notices(0, backlog))
	require.NoError(t, err)

	s.awaitAllSent(backlog - 1)
	s.sendControl(first.ID)
	require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)

	store := ledger.New(pool, s.Ledger.Timing())
	_, _, err = operator.Actions{Ledger: store}.Resend(t.Context(), ask(first.ID), operator.Correction{})
	require.NoError(t, err)
	page, err := readback.Of(store).List(t.Context(), readback.Filter{}, 10, "")
	require.NoError(t, err)
	require.Equal(t, "shipped-0~2", page.Notices[0].ID)
	_, err = report.Of(store).Status(t.Context())
	require.NoError(t, err)
	require.Empty(t, s.Logs.FilterMessageSnippet("ledger did not answer").All())
	require.Empty(t, s.Logs.FilterMessageSnippet("pass failed").All())
}

// startPgBouncer returns the URL of a transaction pooler in front of that database.
func startPgBouncer(t *testing.T, databaseURL string) string {
	t.Helper()
	binary, err := exec.LookPath("pgbouncer")
	if err != nil {
		binary, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("install pgbouncer to run this test; CI requires it")
	}
	require.NoError(t, err)

	target, err := url.Parse(databaseURL)
	require.NoError(t, err)
	password, _ := target.User.Password()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	pooled := *target
	pooled.Host = free.Addr().String()
	require.NoError(t, free.Close())

	settings := fmt.Sprintf("[databases]\n* = host=%s port=%s user=%s password=%s\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 4\n",
		target.Hostname(), target.Port(), target.User.Username(), password, pooled.Port())
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o600))

	ctx, stop := context.WithCancel(context.Background())
	command := exec.CommandContext(ctx, binary, file)
	log, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		stop()
		_ = command.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "process up") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return pooled.String()
		}
	}
	require.FailNow(t, "pgbouncer did not start")
	return ""
}
