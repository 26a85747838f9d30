package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Aside says whether, and how, an operator has set a message of the gateway's log aside.
type Aside int

// The ways to be set aside. A stronger one is higher.
const (
	NotAside Aside = iota
	// AsideInBulk holds only while no notice matches the message.
	AsideInBulk
	// AsideByName holds whatever matches it.
	AsideByName
)

// SetAside remembers that an operator found those messages to be no notice's. The ids must differ.
func (l *Ledger) SetAside(ctx context.Context, messageIDs []string, how Aside, by string) error {
	batch := postgres.Durably()
	batch.Queue(`INSERT INTO sendonce.set_aside AS s (message_id, by_name, operator) SELECT unnest($1::text[]), $2, $3
		ON CONFLICT (message_id) DO UPDATE SET by_name = true, operator = excluded.operator, at = now() WHERE excluded.by_name AND NOT s.by_name`,
		messageIDs, how == AsideByName, by)
	return l.send(ctx, batch)
}

// Asides returns those of the messages that were set aside.
func (l *Ledger) Asides(ctx context.Context, messageIDs []string) (map[string]Aside, error) {
	rows, _ := l.pool.Query(ctx, `SELECT message_id, by_name FROM sendonce.set_aside WHERE message_id = ANY($1)`, messageIDs)
	asides := map[string]Aside{}
	var messageID string
	var byName bool
	_, err := pgx.ForEachRow(rows, []any{&messageID, &byName}, func() error {
		if asides[messageID] = AsideInBulk; byName {
			asides[messageID] = AsideByName
		}
		return nil
	})
	return asides, err
}

// Timeline is when things happened to a notice. A time that it does not have is zero.
type Timeline struct{ Occurred, Arrived, Closed time.Time }

// Timelines returns the timeline of each of those notices.
func (l *Ledger) Timelines(ctx context.Context, ids []string) (map[string]Timeline, error) {
	rows, _ := l.pool.Query(ctx, `SELECT id, coalesce(occurred_at, ''), created_at, closed_at FROM sendonce.notice LEFT JOIN sendonce.outcome USING (seq) WHERE id = ANY($1)`, ids)
	timelines := map[string]Timeline{}
	var id, occurredAt string
	var times Timeline
	_, err := pgx.ForEachRow(rows, []any{&id, &occurredAt, &times.Arrived, postgres.Instant(&times.Closed)}, func() error {
		var readable bool
		if times.Occurred, readable = notice.Time(occurredAt).Instant(); !readable {
			return fmt.Errorf("the occurred_at of %s cannot be read", id)
		}
		timelines[id] = times
		return nil
	})
	return timelines, err
}

// PendingMails returns the ids of the mails that have yet to go, oldest first.
func (l *Ledger) PendingMails(ctx context.Context) ([]string, error) {
	rows, _ := l.pool.Query(ctx, `SELECT id FROM sendonce.pending WHERE channel = 'email' ORDER BY seq`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// UsedSender is a sender through which a brand posts.
type UsedSender struct {
	gateway.Sender
	Brand, Route string
}

// SendersSince returns the senders that posted through the account, of the notices that are in doubt or have closed since that time.
func (l *Ledger) SendersSince(ctx context.Context, account gateway.Contract, since time.Time) ([]UsedSender, error) {
	const senders, ofAccount = `SELECT sender_from, sender_service, brand, route FROM `, ` WHERE gateway = $1 AND account = $2 AND (sender_from <> '' OR sender_service <> '')`
	rows, _ := l.pool.Query(ctx, senders+`sendonce.closed`+ofAccount+` AND closed_at >= $3 AND NOT erased UNION `+senders+`sendonce.in_doubt`+ofAccount,
		account.Name, account.Account, since)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[UsedSender])
}

// KnownMessage is a message that the gateway once showed to exist.
type KnownMessage struct {
	ID       string
	PostedAt time.Time
}

// A message that is only accepted must be a little old, as the gateway may not serve it at once.
const knownMessages = `SELECT message_id, first_post_at FROM sendonce.closed
	WHERE closed_at >= $3 AND NOT erased AND first_post_at >= $3 AND message_id IS NOT NULL AND gateway = $1 AND account = $2
		AND (state <> 'accepted' OR closed_at < now() - $4::interval) ORDER BY closed_at`

// OldestMessages returns the first few messages that were posted through the account since that time.
func (l *Ledger) OldestMessages(ctx context.Context, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	return l.knownMessages(ctx, knownMessages+` LIMIT $5`, account, since, limit)
}

// NewestMessages returns the last few messages that were posted through the account since that time.
func (l *Ledger) NewestMessages(ctx context.Context, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	return l.knownMessages(ctx, knownMessages+` DESC LIMIT $5`, account, since, limit)
}

func (l *Ledger) knownMessages(ctx context.Context, sql string, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	rows, _ := l.pool.Query(ctx, sql, account.Name, account.Account, since, min(time.Minute, l.timing.Settle/2), limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[KnownMessage])
}
