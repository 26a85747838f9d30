package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Poll is a message whose last status or whose price is not known yet.
type Poll struct {
	MessageID string
	PostedAt  time.Time
	// Due is false if its time has not quite come.
	Due bool
}

// awaitsPoll leaves out an undelivered notice that is due for the review of its failure.
const awaitsPoll = `(state = 'accepted' OR state IN ('delivered', 'undelivered') AND tries > 0)`

// Polls returns up to limit polls that are due now or within that time, the most overdue first. It claims none.
func (l *Ledger) Polls(ctx context.Context, from Accounts, within time.Duration, limit int) (polls []Poll, err error) {
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	batch.Queue(`SELECT message_id, posted_at, due_at <= now() FROM unnest(ARRAY['accepted', 'delivered', 'undelivered']) AS wanted, LATERAL (
			SELECT message_id, coalesce(first_post_at, created_at) AS posted_at, due_at FROM sendonce.notice
			WHERE state = wanted AND state <> 'sending' AND due_at <= now() + @within::interval AND `+awaitsPoll+` AND `+ofAccounts+`
			ORDER BY due_at LIMIT @limit) AS n
		ORDER BY due_at LIMIT @limit`, pgx.NamedArgs{"names": from.Names, "only": from.Only, "within": within, "limit": limit},
	).Query(func(rows pgx.Rows) (err error) {
		polls, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Poll])
		return err
	})
	if err := l.send(ctx, batch); err != nil {
		return nil, err
	}
	return polls, nil
}

// ClaimPolls is ClaimDue for those of the messages whose poll is still due.
func (l *Ledger) ClaimPolls(ctx context.Context, messageIDs []string, lease time.Duration) ([]*lifecycle.Entry, error) {
	return l.claim(ctx, `message_id = ANY(@ids) AND `+awaitsPoll, pgx.NamedArgs{"ids": messageIDs, "lease": lease})
}

// Unsettled reads the notices that own one of the messages, and lack its last status or its price.
func (l *Ledger) Unsettled(ctx context.Context, messageIDs []string) (entries []*lifecycle.Entry, err error) {
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	batch.Queue(`SELECT `+entryColumns+` FROM sendonce.notice n WHERE n.message_id = ANY($1) AND (n.state = 'accepted' OR n.price IS NULL)`, messageIDs).
		Query(func(rows pgx.Rows) (err error) {
			entries, err = l.collectEntries(rows)
			return err
		})
	if err := l.send(ctx, batch); err != nil {
		return nil, err
	}
	return entries, nil
}
