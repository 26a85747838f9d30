package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lookup"
)

// quietSpell is how far back a shop that has sent nothing lately is still searched for messages.
const quietSpell = 7 * 24 * time.Hour

// findPurge looks for messages that the ledger knows and the gateway has lost. It fetches them by id, which a list
// that lags does not affect. It finds nothing on a new installation or account, where the ledger knows none.
func (e *exam) findPurge(ctx context.Context) (_ Check, found bool) {
	if e.ledger == nil {
		return Check{}, false
	}
	// A notice is closed as absent a settle time after its post, and that needs the messages from the settle time before the post.
	account, needed := e.gateway.Contract(), 2*e.settings.Settle
	known, err := lookup.Of(e.ledger).OldestMessages(ctx, account, time.Now().Add(-needed), sample)
	recent := len(known) > 0
	if err == nil && !recent {
		known, err = lookup.Of(e.ledger).NewestMessages(ctx, account, time.Now().Add(-max(needed, quietSpell)), sample)
	}
	if err != nil {
		return fail("the ledger's messages could not be read: "+err.Error(), "see the database's checks above"), true
	}
	gone, youngest := 0, max(needed, quietSpell)
	for _, message := range known {
		switch _, err := e.gateway.Fetch(ctx, message.ID); {
		case errors.Is(err, gateway.ErrNotFound):
			gone, youngest = gone+1, min(youngest, time.Since(message.PostedAt))
		case err != nil:
			return fail(err.Error(), "check that the credentials may read messages"), true
		}
	}
	seen := fmt.Sprintf("the gateway's log has lost %d of %d messages that sendonce sent, one of them %s old. ", gone, len(known), youngest.Round(time.Second))
	const harm = "a send in doubt stays unconfirmed or, if only its own message was deleted, is wrongly called absent"
	mend := fmt.Sprintf("let whatever deletes messages keep them for at least %s, which is twice SENDONCE_SETTLE, and for as long as a backup may be restored", needed)
	switch {
	case gone == 0:
		return Check{}, false
	case !recent:
		return warn(seen+"Nothing newer shows how soon messages are deleted. If it is within "+needed.String()+", "+harm, mend), true
	case gone < len(known):
		return warn(seen+"If messages are deleted that soon as a rule, "+harm, mend), true
	}
	return fail(seen+"With a log that is purged so soon, "+harm, mend), true
}
