package postgres

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// RiverDriver is River's own driver, with a listener that leaves a read-only server as the pool does.
// River takes the listener's connection out of its pool for good, and asks only whether it is alive.
type RiverDriver struct {
	*riverpgxv5.Driver
	// source makes the listener's connections, and no others. So the latest is the listener's.
	source *pgxpool.Pool
	latest atomic.Pointer[pgx.Conn]
}

// NewRiverDriver returns a driver for one River client. Close it after the client has stopped.
func NewRiverDriver(ctx context.Context, pool *pgxpool.Pool) (*RiverDriver, error) {
	d := &RiverDriver{Driver: riverpgxv5.New(pool)}
	config := pool.Config()
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) {
		d.latest.Store(conn)
		return true, nil
	}
	var err error
	d.source, err = pgxpool.NewWithConfig(ctx, config)
	return d, err
}

// Close leaves the driver's pool open.
func (d *RiverDriver) Close() { d.source.Close() }

func (d *RiverDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return listener{riverpgxv5.New(d.source).GetListener(params), &d.latest}
}

type listener struct {
	riverdriver.Listener
	conn *atomic.Pointer[pgx.Conn]
}

// Ping is called every five seconds, between waits. After an error River connects again.
func (l listener) Ping(ctx context.Context) error { return checkPrimary(ctx, l.conn.Load()) }
