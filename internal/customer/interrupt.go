package customer

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// The new version fails an attempt that read its notice before this commit, and would begin after it.
// The job is woken in case this process dies before it has closed the notice.
const interruptSQL = `WITH interrupted AS (
		UPDATE sendonce.open SET version = version + 1 WHERE seq = ANY(ARRAY(SELECT seq FROM sendonce.open
			WHERE seq = ANY(ARRAY(SELECT seq FROM sendonce.notice WHERE recipient = ANY($1) AND channel = 'sms')) FOR UPDATE SKIP LOCKED))
		RETURNING seq, job_id, state
	), woken AS (SELECT * FROM interrupted WHERE state = 'pending'), jobs AS (` + rivertable.RunWokenJobs + `)
	SELECT id FROM sendonce.notice WHERE seq = ANY(ARRAY(SELECT seq FROM woken))`

// Interrupt has every open text to those phones read its opt-outs again, once tx has committed. It returns the pending ones.
func Interrupt(ctx context.Context, tx pgx.Tx, numbers []string) ([]string, error) {
	rows, _ := tx.Query(ctx, interruptSQL, phone.Spellings(numbers...))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// stopConcurrency lets the closures of a large import share statements.
const stopConcurrency = 20

// stopOptedOut closes those of the notices that no sender may post, and returns how many.
func (s Store) stopOptedOut(ctx context.Context, ids []string, by string) (int, error) {
	var closed atomic.Int64
	var stops errgroup.Group
	stops.SetLimit(stopConcurrency)
	for _, id := range ids {
		stops.Go(func() error {
			e, err := s.ledger.Change(ctx, id, func(e *lifecycle.Entry) error {
				e.StopIfOptedOut(by)
				return nil
			})
			if err == nil && e.Reason == notice.OptedOut {
				closed.Add(1)
			}
			if errors.Is(err, ledger.ErrLocked) {
				return nil // Its job will close it.
			}
			return err
		})
	}
	err := stops.Wait()
	return int(closed.Load()), err
}
