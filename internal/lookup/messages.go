package lookup

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// This file reads what became of messages after their post. Any replica may take a
// callback, so the ledger is the only place where the one that posted can learn of it.

// Message is a notice that has a message id.
type Message struct {
	NoticeID   string
	To         string
	State      notice.State
	Fault      gateway.Fault
	Detail     string
	AcceptedAt time.Time
	// Now is Postgres's clock at the read.
	Now time.Time
}

// maxMessages is enough to judge by, and keeps a read cheap during an incident.
const maxMessages = 500

const selectMessages = `SELECT id, coalesce(recipient, ''), state, coalesce(fault, ''), coalesce(detail, ''), closed_at, now()
	FROM sendonce.closed WHERE message_id IS NOT NULL AND `

// Messages returns those of the notices that have a message.
func (k Known) Messages(ctx context.Context, noticeIDs []string) ([]Message, error) {
	return k.messages(ctx, `seq = ANY(ARRAY(SELECT seq FROM sendonce.notice WHERE id = ANY($1)))`, noticeIDs)
}

// DroppedMessages returns, newest first, the route's messages that were accepted within that
// time and then failed for a fault of our rate or our sender. The index outcome_dropped holds only these.
func (k Known) DroppedMessages(ctx context.Context, route string, within time.Duration) ([]Message, error) {
	return k.messages(ctx, `listed_as = 'undelivered' AND fault IN ('rate', 'sender') AND closed_at > now() - $1::interval
		AND route = $2 ORDER BY closed_at DESC LIMIT $3`, within, route, maxMessages)
}

// MessagesBetween returns the route's first messages that were accepted in that span, to numbers that start with prefix.
func (k Known) MessagesBetween(ctx context.Context, route string, prefix string, from, to time.Time) ([]Message, error) {
	return k.messages(ctx, `closed_at BETWEEN $1 AND $2 AND NOT erased AND left(recipient, length($3)) = $3
		AND route = $4 ORDER BY closed_at LIMIT $5`, from, to, prefix, route, maxMessages)
}

func (k Known) messages(ctx context.Context, condition string, args ...any) ([]Message, error) {
	return postgres.Collect(ctx, k.pool, postgres.PlanByKey, pgx.RowToStructByPos[Message], selectMessages+condition, args...)
}
