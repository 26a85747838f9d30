package migrations

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/postgres"
)

// migrationLock is "sendonce" in ASCII.
const migrationLock int64 = 0x73656e646f6e6365

// Shipments queue behind a statement that waits for their table. The wait is also well under Postgres's
// deadlock_timeout, so in a deadlock the migration gives way and the shipment does not.
const briefLockWait = `SET LOCAL lock_timeout = '200ms'`

// stepSettings begins each transaction that changes the schema.
const stepSettings = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;` + briefLockWait + `;` + postgres.Durable

// Autovacuum can hold a large ledger for hours, and yields only to one who has waited for deadlock_timeout.
// This mode conflicts with it and with no shipment, so it may be waited for longer.
const outwaitVacuum = `SET LOCAL lock_timeout = '3s';
	DO $$ BEGIN IF to_regclass('sendonce.notice') IS NOT NULL THEN
		LOCK sendonce.notice, sendonce.river_job IN SHARE UPDATE EXCLUSIVE MODE;
	END IF; END $$;` + briefLockWait

const (
	lockPoll = 100 * time.Millisecond
	// retryPause lets the shipments that queued behind a step go through before it is tried again.
	retryPause = time.Second
)

// inTurn runs work while no other migrator does. It keeps no snapshot, for which a concurrent index build would wait:
// it polls, in read committed, with simple queries, which leave no portal open.
func (m migrator) inTurn(ctx context.Context, work func() error) error {
	for {
		if held, err := m.tryTurn(ctx, work); held || err != nil {
			return err
		}
		if err := sleep(ctx, lockPoll); err != nil {
			return fmt.Errorf("wait for another migration: %w", err)
		}
	}
}

func (m migrator) tryTurn(ctx context.Context, work func() error) (held bool, err error) {
	// A transaction's lock, unlike a session's, also holds behind a transaction pooler.
	tx, err := m.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED;
		SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')`})
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // A connection that cannot roll back is closed, which frees the lock too.
	tag, err := tx.Exec(ctx, fmt.Sprintf(`SELECT WHERE pg_try_advisory_xact_lock(%d)`, migrationLock))
	if err != nil {
		return false, fmt.Errorf("take the migration lock: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return false, nil
	}
	return true, work()
}

func (m migrator) transact(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, m.pool, pgx.TxOptions{BeginQuery: "BEGIN;" + stepSettings}, work)
}

// retrying repeats step for as long as it fails for want of a lock, and patience lasts.
func (m migrator) retrying(ctx context.Context, step func() error) error {
	for began := time.Now(); ; {
		err := step()
		if !lostLock(err) {
			return err
		}
		if time.Since(began) > m.patience {
			return fmt.Errorf("a table stayed locked for %s, as by a dump or an open transaction; end that, and migrate again: %w", m.patience, err)
		}
		if stopped := sleep(ctx, retryPause); stopped != nil {
			return fmt.Errorf("%w, while another transaction held a table: %w", stopped, err)
		}
	}
}

func lostLock(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (failure.Code == pgerrcode.LockNotAvailable || failure.Code == pgerrcode.DeadlockDetected)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
