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
	// busyInterval is how often a row is tried again while an open transaction holds its id.
	busyInterval = time.Second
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
	// allowed is false while the ledger may be a copy, which must take no row.
	allowed func() bool
	*Outbox
	log            *zap.Logger
	sweepComplaint rate.Sometimes
	markComplaint  rate.Sometimes
	busy           busyRows
}

func newRelay(o *Outbox, log *zap.Logger, allowed func() bool) *relay {
	return &relay{
		allowed: allowed, Outbox: o, log: log, busy: busyRows{ids: map[table]map[int64]bool{}},
		sweepComplaint: rate.Sometimes{Interval: complainEvery}, markComplaint: rate.Sometimes{Interval: complainEvery},
	}
}

// Relay moves rows to the ledger until ctx ends, and outlasts an outage of either database.
// Any number of replicas may run it. It reads the refused rows once more, because what
// refused them, such as a setting, may have been mended. Each sweep of the waiting rows runs within watch.
func (o *Outbox) Relay(ctx context.Context, log *zap.Logger, allowed func() bool, watch func(sweep func() error) error) {
	r := newRelay(o, log, allowed)
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() { r.untilDone(ctx, r.sweepRefused) })
	beside.Go(func() { r.repeat(ctx, r.sweepBusy, busyInterval) })
	r.repeat(ctx, func(ctx context.Context) error {
		return watch(func() error { return r.sweepWaiting(ctx) })
	}, pollInterval)
}

func (r *relay) repeat(ctx context.Context, sweep func(context.Context) error, interval time.Duration) {
	for r.untilDone(ctx, sweep) {
		if !pause(ctx, interval) {
			return
		}
	}
}

// untilDone returns false if ctx ended first.
func (r *relay) untilDone(ctx context.Context, sweep func(context.Context) error) bool {
	for {
		for !r.allowed() {
			if !pause(ctx, pollInterval) {
				return false
			}
		}
		err := sweep(ctx)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		r.sweepComplaint.Do(func() { r.log.Error("cannot relay the outbox; its rows wait", zap.Error(err)) })
		if !pause(ctx, failurePause) {
			return false
		}
	}
}

func (r *relay) sweepWaiting(ctx context.Context) error {
	return r.eachTable(ctx, func(in table) error {
		busy, err := r.sweep(ctx, in, waiting(r.busy.in(in)...))
		r.busy.update(in, nil, busy)
		return err
	})
}

func (r *relay) sweepRefused(ctx context.Context) error {
	return r.eachTable(ctx, func(in table) error {
		busy, err := r.sweep(ctx, in, refused())
		r.busy.update(in, nil, busy)
		return err
	})
}

func (r *relay) sweepBusy(ctx context.Context) error {
	for _, in := range r.busy.tables() {
		tried := r.busy.in(in)
		busy, err := r.sweep(ctx, in, among(tried))
		r.busy.update(in, tried, busy)
		if err != nil {
			return err
		}
	}
	return nil
}

// sweep goes through the table once, and returns the rows that were busy. It moves on by id, so rows that
// stay behind, however many, never hide the rest. The next sweep starts over, and finds rows that committed late.
func (r *relay) sweep(ctx context.Context, in table, which selection) (busy []int64, err error) {
	for after := int64(0); ; {
		rows, busyHere, err := r.relayBatch(ctx, in, which, after)
		if busy = append(busy, busyHere...); err != nil || len(rows) < batchSize || !r.allowed() {
			return busy, err
		}
		after = rows[len(rows)-1].id
	}
}

func (r *relay) relayBatch(ctx context.Context, in table, which selection, after int64) (rows []row, busy []int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// An idle relay only reads, and locks nothing.
	var next *int64
	if err := r.pool.QueryRow(ctx, `SELECT min(id) FROM `+string(in)+which.where(), after, which.ids).Scan(&next); err != nil || next == nil {
		return nil, nil, explain(err)
	}
	tx, err := r.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: beginBatch})
	if err != nil {
		return nil, nil, explain(err)
	}
	defer func() { _ = tx.Rollback(ctx) }()

	// The locks only share the work among replicas. A row that is offered twice is still one notice.
	rows, err = readRows(ctx, tx, in, which, after, `FOR UPDATE SKIP LOCKED`)
	if err != nil {
		return nil, nil, explain(err)
	}
	sorted, err := r.offer(ctx, rows)
	if err != nil {
		return nil, nil, fmt.Errorf("the ledger: %w", err)
	}
	// Only now has the ledger committed, so only now may the rows go.
	if _, err := tx.Exec(ctx, `DELETE FROM `+string(in)+` WHERE id = ANY($1)`, sorted.saved); err != nil {
		return nil, nil, explain(err)
	}
	if err := tx.Commit(ctx); err != nil {
		return nil, nil, explain(err)
	}
	r.markRefused(ctx, in, sorted.refused)
	return rows, sorted.busy, nil
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
