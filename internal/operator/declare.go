package operator

import (
	"context"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/home"
)

// Declare says whether this ledger is the real one or a copy, and returns what follows from that, for people.
func (a Actions) Declare(ctx context.Context, isCopy bool, word home.Real) (string, error) {
	if isCopy {
		canceled, err := home.Of(a.Ledger).DeclareCopy(ctx, word.By)
		return fmt.Sprintf("This is now a ledger of its own. Open notices canceled: %d. It will not use its original's outbox or webhook URL.", canceled), err
	}
	standing, err := home.Of(a.Ledger).DeclareReal(ctx, word)
	if word.NothingLost {
		return "This is the real ledger, and it goes on without a catch-up.", err
	}
	return "This is the real ledger. It goes on by itself once `sendonce serve` has read the gateway's log since " + standing.Mark.UTC().Format(time.DateTime+" MST") +
		". Have the order service offer its notices since then again, and repeat what was done by hand.", err
}
