package ledger

import (
	"context"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

const addIncidentSQL = `INSERT INTO sendonce.incident (kind, message_id, notice_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`

// NoteSecondMessage records that a notice has a message besides the one that it owns, which pages.
// Noting the same message again changes nothing.
func (l *Ledger) NoteSecondMessage(ctx context.Context, noticeID, messageID string) error {
	batch := postgres.Durably()
	batch.Queue(addIncidentSQL, lifecycle.SecondMessage, messageID, noticeID)
	return l.pool.SendBatch(ctx, batch).Close()
}
