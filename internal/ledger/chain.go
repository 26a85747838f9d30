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
	"github.com/sendonce/sendonce/internal/rivertable"
)

const (
	// chainSeqs selects the notice @original and its successors. No id from outside holds a tilde. With an OR, the whole index would be read.
	chainSeqs = `seq = ANY(ARRAY(SELECT seq FROM sendonce.notice WHERE id = @original
		UNION ALL SELECT seq FROM sendonce.notice WHERE id > (@original || '~') AND id < (@original || '~' || chr(127))))`
	inChain    = `n.` + chainSeqs
	WholeChain = `FROM sendonce.entry n WHERE ` + inChain + ` ORDER BY length(n.id), n.id`
)

const SuspendedSQL = `SELECT EXISTS (
	SELECT FROM sendonce.incident i, LATERAL (SELECT * FROM sendonce.entry WHERE id = i.notice_id OFFSET 0) overturned
	WHERE i.kind = 'overturned' AND i.at > now() - @suspension::interval AND overturned.account <> ''
		AND EXISTS (SELECT FROM sendonce.entry n WHERE ` + inChain + ` AND n.gateway = overturned.gateway
			AND (n.account = overturned.account OR n.workspace = nullif(overturned.workspace, '')) OFFSET 0))`

const addSuccessorSQL = `WITH content AS (
	INSERT INTO sendonce.notice (seq, id, resend_of, channel, brand, recipient, email, body, template, data, locale, subject, mail_body, mail_html,
		order_number, occurred_at, time_zone, send_after, expires_at, fresh_from, auto_resend, parcel, urgent, metadata, traceparent, place_at, place, number_edition, text_edition, by_hand)
	SELECT nextval('sendonce.notice_seq'), @id, id, @channel, brand, nullif(@to, ''), email, nullif(@text, ''), nullif(@template, ''), CASE WHEN @template <> '' THEN data END, locale,
		nullif(@subject, ''), nullif(@mail_body, ''), nullif(@mail_html, ''), order_number, occurred_at, time_zone, send_after, @expires_at, @fresh_from, nullif(@auto_resend::smallint, 0),
		parcel, urgent, metadata, traceparent, coalesce(place_at, created_at), coalesce(place, seq), nullif(@number_edition::smallint, 0), nullif(@text_edition::smallint, 0), nullif(@by_hand::boolean, false)
	FROM sendonce.notice WHERE id = @predecessor RETURNING seq, id, channel, brand, urgent, recipient, email, place_at, place
), opened AS (
	INSERT INTO sendonce.open (seq, job_id, channel, brand, ready_at, reason, detail, code, fault, poster, holds, customer, place_at, place, successor)
	SELECT seq, ` + rivertable.NextJobID + `, channel, brand, @ready_at, @reason, nullif(@detail, ''), nullif(@code, ''), nullif(@fault, ''), nullif(@poster::bigint, 0), @holds,
		sendonce.customer_of(brand, channel, recipient, email), place_at, place, true
	FROM content RETURNING job_id, ready_at
), added AS (SELECT * FROM content, opened) ` + rivertable.InsertAddedJobs

// Chain reads the notice with its predecessors and successors, or returns ErrNotFound.
func (l *Ledger) Chain(ctx context.Context, id string) (*lifecycle.Chain, error) {
	return l.readChain(ctx, l.pool.SendBatch, postgres.KeyedBatch(), id)
}

func (l *Ledger) readChain(ctx context.Context, send func(context.Context, *pgx.Batch) pgx.BatchResults, batch *pgx.Batch, id string) (*lifecycle.Chain, error) {
	if !postgres.Storable(id) {
		return nil, ErrNotFound
	}
	var chain lifecycle.Chain
	args := pgx.NamedArgs{"original": lifecycle.OriginalID(id), "suspension": lifecycle.Suspension}
	l.queueEntries(batch, &chain.Notices, WholeChain, args)
	batch.Queue(`SELECT n.id FROM sendonce.entry n `+rivertable.JoinJob+` WHERE `+inChain+` AND `+rivertable.Canceled, args).Query(func(rows pgx.Rows) error {
		canceled, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for _, id := range canceled {
			if e := chain.Find(id); e != nil {
				e.NoteJobCanceled()
			}
		}
		return err
	})
	batch.Queue(SuspendedSQL, args).QueryRow(func(row pgx.Row) error { return row.Scan(&chain.Suspended) })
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
	batch := postgres.Durably()
	batch.Queue(`SELECT pg_advisory_xact_lock('sendonce.notice'::regclass::oid::integer, hashtext($1))`, lifecycle.OriginalID(id))
	batch.Queue(postgres.ByKey)
	// A notice only moves from the first table to the second, so in this order it cannot slip between them.
	for _, table := range []string{"open", "outcome"} {
		batch.Queue(`SELECT FROM sendonce.`+table+` WHERE `+chainSeqs+` FOR UPDATE NOWAIT`, pgx.NamedArgs{"original": lifecycle.OriginalID(postgres.Clean(id))})
	}
	return l.readChain(ctx, tx.SendBatch, batch, id)
}

func (l *Ledger) storeChain(ctx context.Context, tx pgx.Tx, chain *lifecycle.Chain) error {
	var calls []*save
	for _, e := range chain.Notices {
		if e.Unsaved.Any && e != chain.Added {
			calls = append(calls, newSave(e))
		}
	}
	if len(calls) == 0 {
		return nil
	}
	sortBySeq(calls)
	guards, effects := &pgx.Batch{}, &pgx.Batch{}
	w := newWriting(guards, calls, false)
	if err := tx.SendBatch(ctx, guards).Close(); err != nil {
		return err
	}
	if slices.ContainsFunc(calls, func(call *save) bool { return !call.won || w.outdated(call) }) {
		return ErrLocked
	}
	if w.queueEffects(effects); chain.Added != nil {
		l.queueSuccessor(effects, chain.Added)
	}
	if err := tx.SendBatch(ctx, effects).Close(); err != nil {
		return err
	}
	// The entries are dropped if the commit then fails.
	w.committed()
	return nil
}

func (l *Ledger) queueSuccessor(batch *pgx.Batch, next *lifecycle.Entry) {
	queuePosters(batch, []*save{{entry: next}})
	batch.Queue(addSuccessorSQL, pgx.NamedArgs{
		"id": next.ID, "predecessor": next.ResendOf, "channel": next.Channel, "to": next.To, "text": next.Text,
		"template": next.Template, "subject": next.Mail.Subject, "mail_body": next.Mail.Body, "mail_html": next.Mail.HTML,
		"expires_at": nullable(next.ExpiresAt), "fresh_from": next.FreshFrom, "ready_at": next.ReadyAt, "reason": next.Reason,
		"detail": postgres.Clean(next.Detail), "code": postgres.Clean(next.Code), "fault": postgres.Clean(string(next.Fault)), "auto_resend": next.AutoResend,
		"poster": posterOf(next).ID, "holds": next.Holds, "attempts": l.timing.Attempts,
		"number_edition": next.Edition.Number, "text_edition": next.Edition.Text, "by_hand": next.ResentByHand,
	})
	batch.Queue(rivertable.NotifyQueues, []string{rivertable.PendingQueueOf(next)})
}
