package ledger

import "context"

// NoteSecondMessage records that a notice has a message besides the one that it owns, which pages.
// Noting the same message again changes nothing.
func (l *Ledger) NoteSecondMessage(ctx context.Context, noticeID, messageID string) error {
	batch := durably()
	batch.Queue(`INSERT INTO sendonce.incident (kind, message_id, notice_id) VALUES ('second_message', $1, $2) ON CONFLICT DO NOTHING`,
		messageID, noticeID)
	return l.send(ctx, batch)
}
