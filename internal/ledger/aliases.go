package ledger

import "github.com/sendonce/sendonce/internal/lifecycle"

// The names by which code that has not moved to package lifecycle knows its types.
type (
	Entry     = lifecycle.Entry
	Attempt   = lifecycle.Attempt
	AttemptID = lifecycle.AttemptID
	Evidence  = lifecycle.Evidence
	Event     = lifecycle.Event
	Refusal   = lifecycle.Refusal
	Timing    = lifecycle.Timing
)

// The same, for its constants.
const (
	MaxTurnWait  = lifecycle.MaxPermitWait
	FromReply    = lifecycle.FromReply
	FromCallback = lifecycle.FromCallback
	FromLookup   = lifecycle.FromLookup
	FromAudit    = lifecycle.FromAudit
)

// The same, for its errors.
var (
	ErrBadReceipt    = lifecycle.ErrBadReceipt
	ErrSecondMessage = lifecycle.ErrSecondMessage
	ErrMessageTaken  = lifecycle.ErrMessageTaken
)
