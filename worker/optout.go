package worker

import (
	"context"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// liftRefusal follows a receipt from a sender that once refused this number: the customer has sent it START.
// If that cannot be stored, the brand's other routes only stay stopped until the next receipt.
func (s *sender) liftRefusal(ctx context.Context, entry *lifecycle.Entry) {
	if err := s.ledger.LiftRefusal(ctx, entry); err != nil {
		s.log.Warn("an opt-out that the gateway no longer holds could not be lifted", zap.String("notice_id", entry.ID), zap.Error(err))
	}
}
