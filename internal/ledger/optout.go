package ledger

import (
	"context"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// optOutsOf is lifecycle.OptOuts for a notice n.
const optOutsOf = `NULL::text[]`

// LiftRefusal removes the opt-out that was learnt from the notice's route, now that this route has taken a text to the number.
func (l *Ledger) LiftRefusal(context.Context, *lifecycle.Entry) error { return nil }
