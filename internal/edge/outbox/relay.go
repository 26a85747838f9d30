package outbox

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

const (
	// pollInterval is the longest that a row waits for an idle relay. A poll reads one index page.
	pollInterval = 200 * time.Millisecond
	// failurePause keeps the relay from hammering a database that is coming back.
	failurePause = time.Second
	// batchTimeout ends a batch whose database has stopped answering.
	batchTimeout = 30 * time.Second
	// complainEvery keeps a lasting fault from filling the log.
	complainEvery = time.Minute
)

// The timeout frees the rows of a replica that froze or lost its network while it held them.
const beginBatch = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1min'`

type relay struct {
	*Outbox
	log            *zap.Logger
	sweepComplaint rate.Sometimes
	markComplaint  rate.Sometimes
}

func newRelay(o *Outbox, log *zap.Logger) *relay {
	return &relay{
		Outbox: o, log: log,
		sweepComplaint: rate.Sometimes{Interval: complainEvery}, markComplaint: rate.Sometimes{Interval: complainEvery},
	}
}

// Relay moves rows to the ledger until ctx ends, and outlasts an outage of either database.
// Any number of replicas may run it. It reads the refused rows once more, because this
// build may understand what an earlier one did not.
func (o *Outbox) Relay(ctx context.Context, log *zap.Logger) {
	r := newRelay(o, log)
	var rereading sync.WaitGroup
	defer rereading.Wait()
	rereading.Go(func() { r.sweepUntilDone(ctx, refused) })
	for r.sweepUntilDone(ctx, waiting) {
		if !pause(ctx, pollInterval) {
			return
		}
	}
}

// sweepUntilDone returns false if ctx ended first.
func (r *relay) sweepUntilDone(ctx context.Context, which selection) bool {
	for {
		err := r.sweep(ctx, which)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		r.sweepComplaint.Do(func() { r.log.Error("cannot relay the outbox; its rows wait", zap.Error(err)) })
		if !pause(ctx, failurePause) {
			return false
		}
	}
}

// sweep goes through the table once. It moves on by id, so rows that stay behind, however
// many, never hide the rest. The next sweep starts over, and finds rows that committed late.
func (r *relay) sweep(ctx context.Context, which selection) error {
	for after := int64(0); ; {
		rows, err := r.relayBatch(ctx, which, after)
		if err != nil || len(rows) < batchSize {
			return err
		}
		after = rows[len(rows)-1].id
	}
}

func (r *relay) relayBatch(ctx context.Context, which selection, after int64) ([]row, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// An idle relay costs this one read, and opens no transaction.
	var next *int64
	if err := r.pool.QueryRow(ctx, `SELECT min(id) FROM sendonce_outbox WHERE `+string(which)+` AND id > $1`, after).Scan(&next); err != nil || next == nil {
		return nil, explain(err)
	}
	tx, err := r.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: beginBatch})
	if err != nil {
		return nil, explain(err)
	}
	defer func() { _ = tx.Rollback(ctx) }()

	// The locks only share the work among replicas. A row that is offered twice is still one notice.
	rows, err := readRows(ctx, tx, which, after, `FOR UPDATE SKIP LOCKED`)
	if err != nil {
		return nil, explain(err)
	}
	saved, err := r.offer(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("the ledger: %w", err)
	}
	// Only now has the ledger committed, so only now may the rows go.
	if _, err := tx.Exec(ctx, `DELETE FROM sendonce_outbox WHERE id = ANY($1)`, saved); err != nil {
		return nil, explain(err)
	}
	if err := tx.Commit(ctx); err != nil {
		return nil, explain(err)
	}
	r.markRefused(ctx, rows)
	return rows, nil
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
