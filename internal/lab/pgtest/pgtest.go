// Package pgtest gives each test a database of its own on a real Postgres. One
// private server is shared by a test binary, and starts when a test first needs it.
package pgtest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/privatepg"
)

// patience is long, because a loaded machine is slow and not broken.
const patience = 3 * time.Minute

var (
	started   atomic.Pointer[privatepg.Server]
	databases atomic.Int64
)

var server = sync.OnceValues(func() (*privatepg.Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s, err := privatepg.Start(ctx, privatepg.Options{})
	started.Store(s)
	return s, err
})

// leastParallel tests run at once, even on fewer processors, because a test on a database mostly waits.
const leastParallel = 4

// Main runs the tests, stops the server and exits. Call it from TestMain.
func Main(m *testing.M) {
	// The command line is parsed later, so -parallel still has the last word.
	if parallel := flag.Lookup("test.parallel"); parallel.Value.String() == parallel.DefValue {
		_ = parallel.Value.Set(strconv.Itoa(max(leastParallel, runtime.GOMAXPROCS(0)))) // It takes any number.
	}
	code := m.Run()
	if s := started.Load(); s != nil {
		if err := s.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the private Postgres:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// Empty returns the URL of a new, empty database, which is dropped when the test ends.
func Empty(tb testing.TB) string {
	tb.Helper()
	return clone(tb, "template0")
}

// Encoded is Empty in an encoding such as LATIN1.
func Encoded(tb testing.TB, encoding string) string {
	tb.Helper()
	return clone(tb, "template0 ENCODING '"+encoding+"'")
}

// Exec runs sql on a connection of its own.
func Exec(tb testing.TB, url, sql string) {
	tb.Helper()
	require.NoError(tb, executeOn(url, sql))
}

// SetDefault changes a setting for the database's later connections.
func SetDefault(tb testing.TB, url, name, value string) {
	tb.Helper()
	config, err := pgx.ParseConfig(url)
	require.NoError(tb, err)
	require.NoError(tb, execute(fmt.Sprintf("ALTER DATABASE %s SET %s = '%s'", config.Database, name, value)))
}

// Pool returns a pool on url, which is closed when the test ends. It holds up to
// 16 connections, whatever the number of CPUs, unless url sets pool_max_conns.
func Pool(tb testing.TB, url string) *pgxpool.Pool {
	tb.Helper()
	config, err := pgxpool.ParseConfig(url)
	require.NoError(tb, err)
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 16
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(tb, err)
	tb.Cleanup(pool.Close)
	return pool
}

func clone(tb testing.TB, template string) string {
	tb.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	url, err := create(name, template)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, execute("DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")) })
	return url
}

func create(name, template string) (url string, err error) {
	if err := execute("CREATE DATABASE " + name + " TEMPLATE " + template); err != nil {
		return "", err
	}
	return strings.Replace(started.Load().URL(), "/postgres?", "/"+name+"?", 1), nil
}

func execute(sql string) error {
	s, err := server()
	if err != nil {
		return err
	}
	return executeOn(s.URL(), sql)
}

// executeOn does not use the test's context, which has ended by the time of cleanup.
func executeOn(url, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
