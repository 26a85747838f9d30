package privatepg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const ownerVariable = "PRIVATEPG_TEST_OWNER"

// TestMain lets the test binary play an owner that never calls Stop.
func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		os.Exit(m.Run())
	}
	s, err := Start(context.Background(), Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%q %d\n", s.home.dir, s.running.process.Pid)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(t *testing.T, options Options) *Server {
	t.Helper()
	s, err := Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

func query(t *testing.T, s *Server, sql string) (value string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.QueryRow(t.Context(), sql).Scan(&value))
	return value
}

func TestCommitsSurviveACrashAndStopLeavesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	require.Equal(t, "UTF8", query(t, s, "SHOW server_encoding"))
	require.Equal(t, "off", query(t, s, "SHOW fsync"))
	require.Equal(t, "127.0.0.1", query(t, s, "SHOW listen_addresses"))
	_, err := pgx.Connect(t.Context(), strings.Replace(s.URL(), s.password, "wrong", 1))
	require.ErrorContains(t, err, pgerrcode.InvalidPassword)

	url := s.URL()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE TABLE kept AS SELECT 'parcel' AS word")
	require.NoError(t, err)
	require.NoError(t, s.Crash())
	require.Error(t, conn.Ping(t.Context()))
	require.NoError(t, s.Restart(t.Context()))
	require.Equal(t, url, s.URL())
	require.Equal(t, "parcel", query(t, s, "SELECT word FROM kept"))

	pid := s.running.process.Pid
	require.NoError(t, s.Stop())
	require.NoDirExists(t, s.home.dir)
	require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	require.Error(t, s.Restart(t.Context()))
}

func TestOptionsReachTheServer(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Durable: true, Settings: map[string]string{"max_connections": "17"}})
	require.Equal(t, "on", query(t, s, "SHOW fsync"))
	require.Equal(t, "17", query(t, s, "SHOW max_connections"))
}

func TestFailedStartSaysWhy(t *testing.T) {
	t.Parallel()
	_, err := Start(t.Context(), Options{Settings: map[string]string{"no_such_setting": "1"}})
	require.ErrorContains(t, err, `unrecognized configuration parameter "no_such_setting"`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Start(ctx, Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestKilledOwnerLeavesNothing(t *testing.T) {
	t.Parallel()
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"=1", "TMPDIR="+t.TempDir(), "PGDATA=/nowhere")
	owner.Stderr = os.Stderr
	_, err := owner.StdinPipe()
	require.NoError(t, err)
	stdout, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	var dir string
	var pid int
	_, err = fmt.Fscanf(bufio.NewReader(stdout), "%q %d\n", &dir, &pid)
	require.NoError(t, err)

	group, err := syscall.Getpgid(pid)
	require.NoError(t, err)
	require.Equal(t, pid, group, "in its owner's group, the server would get the terminal's Ctrl-C")

	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	require.Eventually(t, func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err) && ended(pid)
	}, time.Minute, 20*time.Millisecond)
}

// ended counts a zombie too, since a container may have no process that reaps orphans.
func ended(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func TestInstalledPrefersThePathThenTheNewestServer(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, program := range []string{"9.6/bin/initdb", "9.6/bin/postgres", "16/bin/initdb", "16/bin/postgres", "17/bin/psql"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, program)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, program), nil, 0o755))
	}
	patterns := []string{root + "/*/bin"}

	t.Setenv("PATH", root+"/9.6/bin")
	bin, _ := installed(patterns)
	require.Equal(t, root+"/9.6/bin", bin)

	t.Setenv("PATH", "")
	bin, _ = installed(patterns)
	require.Equal(t, root+"/16/bin", bin)

	_, ok := installed(nil)
	require.False(t, ok)
}

func TestAPromotedStandbyHasWhatItStreamedAndNothingLater(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	standby, err := s.Follow(t.Context())
	require.NoError(t, err)
	write := func(word string) string { return query(t, s, `SELECT lo_from_bytea(0, '`+word+`')::text`) }
	streamed := write("streamed")
	flushed := query(t, s, `SELECT pg_current_wal_lsn()::text`)
	require.Eventually(t, func() bool {
		return query(t, s, `SELECT count(*)::text FROM pg_stat_replication WHERE flush_lsn >= '`+flushed+`'`) == "1"
	}, time.Minute, 20*time.Millisecond)
	received, err := standby.CutOff()
	require.NoError(t, err)
	write("forgotten")

	require.NoError(t, s.FailOver(t.Context(), received))
	require.Equal(t, streamed, query(t, s, `SELECT string_agg(oid::text, ' ') FROM pg_largeobject_metadata`))
	require.Equal(t, "00000002", query(t, s, `SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)`))
}
