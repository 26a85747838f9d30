package lookup

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
)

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
func (k Known) OldestMessages(ctx context.Context, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	return k.knownMessages(ctx, knownMessages+` LIMIT $5`, account, since, limit)
}

// NewestMessages returns the last few messages that were posted through the account since that time.
func (k Known) NewestMessages(ctx context.Context, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	return k.knownMessages(ctx, knownMessages+` DESC LIMIT $5`, account, since, limit)
}

func (k Known) knownMessages(ctx context.Context, sql string, account gateway.Contract, since time.Time, limit int) ([]KnownMessage, error) {
	rows, _ := k.pool.Query(ctx, sql, account.Name, account.Account, since, k.ledger.Timing().ActsWithin(), limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[KnownMessage])
}
