package rivertable

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/postgres"
)

// The outbox's webhooks have a kind and a queue of their own, which no replica works unless it has asked for them.
const (
	OutboxWebhookKind  = "outbox_webhook"
	OutboxWebhookQueue = "outbox_webhook"
)

// So have the replies'.
const (
	ReplyWebhookKind  = "reply_webhook"
	ReplyWebhookQueue = "reply_webhook"
)

// AnnounceReplies writes a webhook job for each new reply, in the commit that stores it.
func AnnounceReplies(ctx context.Context, tx pgx.Tx, ids []string) error {
	_, err := tx.Exec(ctx, `WITH heard AS (SELECT unnest($1::text[]) AS id) `+announceHeard, ids)
	return err
}

// RefusedRow is an outbox row that was refused, and the args of its webhook's job.
type RefusedRow struct {
	Row int64 `json:"row"`
	// Version tells one refusal of a row from another. It is part of the webhook's id.
	Version   string    `json:"version"`
	WrittenAt time.Time `json:"written_at"`
	// NoticeID is empty unless the payload has a valid id.
	NoticeID string `json:"notice_id,omitempty"`
	// Problem must quote no number or text.
	Problem string `json:"problem"`
}

// AnnounceRefusedRows writes a webhook job for each row, if the service has asked for outbox events.
func (t Tables) AnnounceRefusedRows(ctx context.Context, rows []RefusedRow) error {
	if len(rows) == 0 {
		return nil
	}
	args := make([]string, len(rows))
	for i, row := range rows {
		row.Problem = postgres.Clean(row.Problem)
		encoded, err := json.Marshal(row)
		if err != nil {
			return err
		}
		args[i] = string(encoded)
	}
	batch := postgres.Durably()
	batch.Queue(insertIfFeatureSQL, OutboxWebhookKind, OutboxWebhookQueue, args, installation.FeatureOutboxWebhooks)
	return t.pool.SendBatch(ctx, batch).Close()
}

// SuspendWebhooks pauses the webhooks' queues for every replica. Their jobs are still written, and wait.
func (t Tables) SuspendWebhooks(ctx context.Context) error {
	_, err := t.pool.Exec(ctx, suspendQueuesSQL, []string{WebhookQueue, OutboxWebhookQueue, ReplyWebhookQueue})
	return err
}

// ResumeWebhooks undoes SuspendWebhooks, and leaves an operator's pause as it is.
func (t Tables) ResumeWebhooks(ctx context.Context) error {
	_, err := t.pool.Exec(ctx, resumeSuspendedSQL, []string{WebhookQueue, OutboxWebhookQueue, ReplyWebhookQueue})
	return err
}
