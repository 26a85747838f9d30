package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Why a database that answers cannot store a notice.
var (
	ErrNoWrites = errors.New("the database takes no writes")
	// ErrReadOnly means that the server is a standby, or a primary that a failover has left behind.
	ErrReadOnly = fmt.Errorf("%w: it is read-only", ErrNoWrites)
	ErrDiskFull = fmt.Errorf("%w: its disk is full", ErrNoWrites)
)

const (
	// fullFor is how long a disk counts as full after it refused a write. Small writes still find room in old pages, and prove nothing.
	fullFor = 20 * time.Second
	// probeEvery is seldom, because a server may log each temporary file.
	probeEvery = 30 * time.Second
)

// disk is what one pool has learnt of its server's free space.
type disk struct {
	mu              sync.Mutex
	refused, probed time.Time
}

// watch notes each statement of the configuration's connections that fails for want of space.
func (d *disk) watch(config *pgconn.Config) {
	theirs := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == pgerrcode.DiskFull {
			d.mu.Lock()
			d.refused, d.probed = time.Now(), time.Time{}
			d.mu.Unlock()
		}
		return theirs == nil || theirs(conn, err)
	}
}

func (d *disk) check(ctx context.Context, conn *pgx.Conn) error {
	d.mu.Lock()
	full, due := time.Since(d.refused) < fullFor, time.Since(d.probed) >= probeEvery
	if due && !full {
		d.probed = time.Now()
	}
	d.mu.Unlock()
	switch {
	case full:
		return ErrDiskFull
	case !due:
		return nil
	}
	// The rows spill into a temporary file beside the tables. That needs new space, and no right, and leaves nothing behind.
	probe := &pgx.Batch{}
	probe.Queue(`SELECT set_config('work_mem', '64kB', true), set_config('temp_tablespaces', '', true)`)
	probe.Queue(`SELECT count(*) FROM generate_series(1, 10000)`)
	err := conn.SendBatch(ctx, probe).Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case pgerrcode.DiskFull:
			return ErrDiskFull
		case pgerrcode.ConfigurationLimitExceeded: // temp_file_limit forbids the probe, so only real writes can tell.
			return nil
		}
	}
	return err
}

// CheckWrites returns an ErrNoWrites if the server of a pool that this package opened is read-only or out of space.
func CheckWrites(ctx context.Context, pool *pgxpool.Pool) error {
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		if err := checkPrimary(ctx, conn); err != nil {
			return err
		}
		return sessionOf(conn.Conn()).disk.check(ctx, conn.Conn())
	})
}

func checkPrimary(ctx context.Context, db Querier) error {
	var readOnly bool
	if err := db.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::bool`).Scan(&readOnly); err != nil {
		return err
	}
	if readOnly {
		return ErrReadOnly
	}
	return nil
}
