package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Query describes the notice's message to a gateway's lookup.
func (l *Ledger) Query(ctx context.Context, e *Entry) (gateway.Query, error) {
	id := e.ID
	query := gateway.Query{
		Key: gateway.Key(id), To: e.To, Text: e.Text, FirstPost: e.FirstPost, LastPost: e.LastPost,
		Owned: func(ctx context.Context, messageIDs []string) ([]string, error) {
			owners, err := l.Owners(ctx, messageIDs)
			var owned []string
			for messageID, owner := range owners {
				if owner != id {
					owned = append(owned, messageID)
				}
			}
			return owned, err
		},
	}
	// A control knows its message id, so a twin cannot mislead it.
	if e.MessageID != "" {
		return query, nil
	}
	err := l.pool.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM sendonce.notice WHERE recipient = $1 AND twin = $2 AND reason = 'absent' AND id <> $3)`,
		e.To, e.twin, id).Scan(&query.TwinAbsent)
	return query, err
}

// Lookup searches the gateway's log for the notice's message, and stores nothing.
func (l *Ledger) Lookup(ctx context.Context, from gateway.Gateway, e *Entry) (gateway.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, l.timing.LookupTimeout())
	defer cancel()
	query, err := l.Query(ctx, e)
	if err != nil {
		return gateway.Receipt{}, err
	}
	return from.Lookup(ctx, query)
}

// Owners maps those of the message ids that the ledger knows to their notices' ids.
func (l *Ledger) Owners(ctx context.Context, messageIDs []string) (map[string]string, error) {
	rows, _ := l.pool.Query(ctx, `SELECT message_id, id FROM sendonce.notice WHERE message_id = ANY($1)`, messageIDs)
	defer rows.Close()
	owners := map[string]string{}
	for rows.Next() {
		var messageID, id string
		if err := rows.Scan(&messageID, &id); err != nil {
			return nil, err
		}
		owners[messageID] = id
	}
	return owners, rows.Err()
}

// AnyReceipt reports whether one of those notices got its first receipt within that time.
func (l *Ledger) AnyReceipt(ctx context.Context, ids []string, within time.Duration) (found bool, err error) {
	err = l.pool.QueryRow(ctx, `SELECT coalesce(bool_or(message_id IS NOT NULL AND closed_at > now() - $2::interval), false)
		FROM sendonce.notice WHERE id = ANY($1)`, ids, within).Scan(&found)
	return found, err
}

// ToRecipients reads every notice that still holds one of those numbers, oldest first.
func (l *Ledger) ToRecipients(ctx context.Context, numbers []string) ([]*Entry, error) {
	return l.entries(ctx, `SELECT `+entryColumns+` FROM sendonce.notice n WHERE n.recipient = ANY(@numbers) ORDER BY n.seq`,
		pgx.NamedArgs{"numbers": numbers})
}

// Controls returns a few notices that have a message, and that were first posted with the same
// account long enough after e's last post that a log which lists them would list e's message.
func (l *Ledger) Controls(ctx context.Context, e *Entry, numberPrefix string) ([]*Entry, error) {
	// The oldest are the likeliest to be listed; the newest gets past a few that never will be.
	const candidates = `SELECT ` + entryColumns + ` FROM sendonce.notice n
		WHERE n.closed_at >= @after AND n.recipient IS NOT NULL AND n.first_post_at >= @after AND n.message_id IS NOT NULL
			AND n.gateway = @gateway AND n.account = @account AND left(n.recipient, length(@prefix)) = @prefix`
	return l.entries(ctx, `(`+candidates+` ORDER BY n.closed_at LIMIT 3) UNION ALL (`+candidates+` ORDER BY n.closed_at DESC LIMIT 1)`,
		pgx.NamedArgs{"after": e.LastPost.Add(min(time.Minute, l.timing.Settle/2)), "gateway": e.Gateway, "account": e.Account, "prefix": numberPrefix})
}

// ClaimDue returns up to limit unconfirmed or accepted notices that are due for a look, and puts
// their next look off by the lease, so that passes which overlap share the work.
func (l *Ledger) ClaimDue(ctx context.Context, state notice.State, limit int, lease time.Duration) ([]*Entry, error) {
	return l.entries(ctx, `UPDATE sendonce.notice n SET due_at = now() + @lease::interval WHERE n.id = ANY(ARRAY(
		SELECT id FROM sendonce.notice WHERE state = @state AND state <> 'sending' AND due_at <= now()
		ORDER BY due_at LIMIT @limit FOR UPDATE SKIP LOCKED))
		RETURNING `+entryColumns, pgx.NamedArgs{"state": state, "limit": limit, "lease": lease})
}
