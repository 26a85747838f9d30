package postgres

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// Our statements and River's are written for read committed. Under serializable they would
	// fail each other, and could fail the shop's shipments too.
	readCommitted = `SET default_transaction_isolation = 'read committed';`
	// planAfresh stops Postgres from keeping a plan that it made while a table was empty,
	// which would go on scanning that table as it fills. It also keeps River's statements on their
	// indexes: with a backlog of thousands, the planner would read all jobs to complete a few.
	planAfresh = `SET plan_cache_mode = force_custom_plan; SET jit = off; SET enable_seqscan = off; SET random_page_cost = 1.1`
	// A concurrent index build blocks nobody, and a timeout would only throw its work away.
	noTimeouts = `SET statement_timeout = 0; SET lock_timeout = 0`
)

// RecheckEvery is how long a connection is trusted to be on a server that takes writes.
const RecheckEvery = 5 * time.Second

// sessions holds one pool's hooks.
type sessions struct {
	pool      *pgxpool.Pool
	migrating bool
	// pooled is set by the caller, or by the first connection that finds a pooler.
	pooled atomic.Bool
	disk   disk
	// The hooks that the pool's configuration came with. Either may be nil.
	beforeConnect func(context.Context, *pgx.ConnConfig) error
	afterConnect  func(context.Context, *pgx.Conn) error
}

// session is what we know of one connection.
type session struct {
	pooled   bool
	isolator *isolator
	checked  time.Time
	disk     *disk
}

const sessionKey = "sendonce"

func sessionOf(conn *pgx.Conn) *session { return conn.PgConn().CustomData()[sessionKey].(*session) }

func (s *sessions) configure(ctx context.Context, config *pgx.ConnConfig) error {
	if s.beforeConnect != nil {
		if err := s.beforeConnect(ctx, config); err != nil {
			return err
		}
	}
	s.disk.watch(&config.Config)
	one := &session{pooled: s.pooled.Load(), disk: &s.disk}
	if one.pooled {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		one.isolator = newIsolator(&config.Config)
	}
	theirs := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		conn.CustomData()[sessionKey] = one
		if theirs == nil {
			return nil
		}
		return theirs(ctx, conn)
	}
	return nil
}

// setUp changes a session's settings only if that session is ours alone.
func (s *sessions) setUp(ctx context.Context, conn *pgx.Conn) error {
	if s.afterConnect != nil {
		if err := s.afterConnect(ctx, conn); err != nil {
			return err
		}
	}
	var backend uint32
	var isolation string
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid(), current_setting('default_transaction_isolation')`, pgx.QueryExecModeExec).
		Scan(&backend, &isolation); err != nil {
		return err
	}
	one := sessionOf(conn)
	one.checked = time.Now()
	var err error
	switch {
	case one.pooled:
		if isolation != string(pgx.ReadCommitted) && !s.migrating {
			one.isolator.start(conn.PgConn())
		}
	case backend != conn.PgConn().PID():
		// A pooler greets its client with a process id of its own making. admit replaces this connection.
		s.pooled.Store(true)
	case s.migrating:
		_, err = conn.Exec(ctx, noTimeouts)
	default:
		_, err = conn.Exec(ctx, readCommitted+planAfresh)
	}
	return err
}

// admit runs before each use of a connection. The pool replaces one that it turns down.
func (s *sessions) admit(ctx context.Context, conn *pgx.Conn) (bool, error) {
	one := sessionOf(conn)
	if one.pooled != s.pooled.Load() {
		return false, nil
	}
	if time.Since(one.checked) < RecheckEvery {
		return true, nil
	}
	err := checkPrimary(ctx, conn)
	if errors.Is(err, ErrReadOnly) {
		// The others are on the same server. New ones go wherever the address leads now.
		s.pool.Reset()
	}
	one.checked = time.Now()
	return err == nil, nil
}

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Pooled reports whether a pooler stands, or is said to stand, before a pool that this package opened.
func Pooled(ctx context.Context, pool *pgxpool.Pool) (pooled bool, err error) {
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		pooled = sessionOf(conn.Conn()).pooled
		return nil
	})
	return pooled, err
}
