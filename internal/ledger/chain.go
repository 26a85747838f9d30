package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// inChain selects the notice @original and its successors. No id from outside holds a tilde.
const inChain = `(n.id = @original OR n.id > (@original || '~') AND n.id < (@original || '~' || chr(127)))`

const chainSQL = `SELECT ` + entryColumns + ` FROM sendonce.notice n WHERE ` + inChain + ` ORDER BY length(n.id), n.id`

const suspendedSQL = `SELECT EXISTS (
	SELECT FROM sendonce.incident i JOIN sendonce.notice overturned ON overturned.id = i.notice_id
	WHERE i.kind = 'overturned' AND i.at > now() - @suspension::interval AND overturned.account <> ''
		AND EXISTS (SELECT FROM sendonce.notice n WHERE ` + inChain + ` AND n.gateway = overturned.gateway
			AND (n.account = overturned.account OR n.workspace = overturned.workspace)))`

const addSuccessorSQL = `WITH added AS (
	INSERT INTO sendonce.notice (seq, job_id, id, resend_of, recipient, body, occurred_at, time_zone, order_number, brand,
		template, data, locale, email, by_email, subject, mail_body, send_after, expires_at, fresh_from, ready_at, reason, detail, code, fault, auto_resend, route, tries)
	SELECT nextval('sendonce.notice_seq'), ` + nextJobID + `, resent_as, id, nullif(@to, ''), nullif(@text, ''), occurred_at, time_zone, order_number, brand,
		nullif(@template, ''), CASE WHEN @template <> '' THEN data END, locale, email, nullif(@by_email, false), nullif(@subject, ''), nullif(@mail_body, ''), send_after, @expires_at, @fresh_from, @ready_at, @reason, @detail, nullif(@code, ''), nullif(@fault, ''), nullif(@auto_resend::smallint, 0), nullif(@route, 'default'), @tries
	FROM sendonce.notice WHERE id = @predecessor
	RETURNING id, job_id, ready_at, brand, template, by_email
) ` + insertAddedJobs

// Chain reads the notice with its predecessors and successors, or returns ErrNotFound.
func (l *Ledger) Chain(ctx context.Context, id string) (*lifecycle.Chain, error) {
	return l.readChain(ctx, l.pool.SendBatch, &pgx.Batch{}, id, "")
}

func (l *Ledger) readChain(ctx context.Context, send func(context.Context, *pgx.Batch) pgx.BatchResults, batch *pgx.Batch, id, lock string) (*lifecycle.Chain, error) {
	if !postgres.Storable(id) {
		return nil, ErrNotFound
	}
	var chain lifecycle.Chain
	args := pgx.NamedArgs{"original": lifecycle.OriginalID(id), "suspension": lifecycle.Suspension}
	batch.Queue(chainSQL+lock, args).Query(func(rows pgx.Rows) (err error) {
		chain.Notices, err = l.collectEntries(rows)
		return err
	})
	batch.Queue(`SELECT n.id FROM sendonce.notice n `+joinJob+` WHERE `+inChain+` AND `+jobCanceled, args).Query(func(rows pgx.Rows) error {
		canceled, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for _, e := range chain.Notices {
			e.Unwanted = e.Unwanted || slices.Contains(canceled, e.ID)
		}
		return err
	})
	batch.Queue(suspendedSQL, args).QueryRow(func(row pgx.Row) error { return row.Scan(&chain.Suspended) })
	if err := send(ctx, batch).Close(); err != nil {
		return nil, err
	}
	if chain.Find(id) == nil {
		return nil, ErrNotFound
	}
	return &chain, nil
}

// ChangeChain applies change to a notice and its chain, and stores the result with any successor in one commit.
// The chain is locked meanwhile, because a receipt for its first notice can race with a resend of its last.
func (l *Ledger) ChangeChain(ctx context.Context, id string, change func(*lifecycle.Chain, *lifecycle.Entry) error) (entry *lifecycle.Entry, err error) {
	err = whileLocked(func() error {
		// As with a batch, the caller must not move on while its write may still land.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
		defer cancel()
		err := pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			chain, err := l.lockChain(ctx, tx, id)
			if err != nil {
				return err
			}
			entry = chain.Find(id)
			if err := change(chain, entry); err != nil {
				return err
			}
			chain.Follow(entry)
			return l.storeChain(ctx, tx, chain)
		})
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == pgerrcode.LockNotAvailable {
			return ErrLocked
		}
		return cmp.Or(refusedRow(err), err)
	})
	if err != nil {
		return nil, err
	}
	return entry, nil
}

func (l *Ledger) changeInChain(ctx context.Context, id string, change func(*lifecycle.Entry) error) (*lifecycle.Entry, error) {
	return l.ChangeChain(ctx, id, func(_ *lifecycle.Chain, e *lifecycle.Entry) error { return change(e) })
}

// lockChain waits for our own short transactions on the chain, but not for anyone else's hold on its rows.
// It waits in a statement of its own, so that the next one sees a successor that has just committed.
func (l *Ledger) lockChain(ctx context.Context, tx pgx.Tx, id string) (*lifecycle.Chain, error) {
	batch := durably()
	batch.Queue(`SELECT pg_advisory_xact_lock('sendonce.notice'::regclass::oid::integer, hashtext($1))`, lifecycle.OriginalID(id))
	chain, err := l.readChain(ctx, tx.SendBatch, batch, id, ` FOR NO KEY UPDATE OF n NOWAIT`)
	if err == nil && chain.Last().ResentAs != "" {
		return nil, ErrLocked // The first release takes no such lock, and has just added a successor.
	}
	return chain, err
}

func (l *Ledger) storeChain(ctx context.Context, tx pgx.Tx, chain *lifecycle.Chain) error {
	var calls []*save
	for _, e := range chain.Notices {
		if e.Unsaved.Any {
			calls = append(calls, &save{entry: e})
		}
	}
	if len(calls) == 0 {
		return nil
	}
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	stored := queueSaves(batch, calls)
	if next := chain.Added; next != nil {
		batch.Queue(addSuccessorSQL, pgx.NamedArgs{
			"predecessor": chain.Notices[len(chain.Notices)-2].ID, "to": next.To, "text": next.Text,
			"template": next.Template, "by_email": next.ByEmail, "subject": next.Mail.Subject, "mail_body": next.Mail.Body,
			"expires_at": nullable(next.ExpiresAt), "fresh_from": next.FreshFrom, "ready_at": next.ReadyAt, "reason": next.Reason,
			"detail": postgres.Clean(next.Detail), "code": postgres.Clean(next.Code), "fault": postgres.Clean(string(next.Fault)), "auto_resend": next.AutoResend,
			"route": cmp.Or(next.Route, lifecycle.Default), "tries": next.Backoffs, "attempts": l.timing.Attempts,
		})
		batch.Queue(notifyQueues, []string{PendingQueueOf(next)})
	}
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	// The entries are dropped if the commit then fails.
	stored()
	return nil
}
