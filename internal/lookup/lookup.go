// Package lookup searches a gateway's log for the evidence that ends a doubt: the notice's
// own message, a control that shows the log to be up to date, and the signs of a purge.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// maxTwins bounds how many messages one search hands to twins before it gives up.
const maxTwins = 5

// maxRenewals bounds a lookup that keeps getting answers, in lookup timeouts.
const maxRenewals = 5

// Finder reads one account's log.
type Finder struct {
	Ledger  *ledger.Ledger
	Gateway gateway.Gateway
}

// Identify has the gateway learn its workspace, if it has one to learn. After a failure,
// Contract still names the account by its credentials.
func (f Finder) Identify(ctx context.Context) error {
	identifier, ok := f.Gateway.(gateway.Identifier)
	if !ok {
		return nil
	}
	ctx, cancel := f.bound(ctx)
	defer cancel()
	return identifier.Identify(ctx)
}

// Find looks the notice's message up, with the errors of gateway.Gateway's Lookup. It stores nothing for e.
// A match that was created nearer to a twin's post is stored as that twin's, and the search goes on.
func (f Finder) Find(ctx context.Context, e *lifecycle.Entry) (gateway.Receipt, error) {
	for range maxTwins {
		receipt, err := f.lookup(ctx, Of(f.Ledger).Query(e))
		if err != nil {
			return gateway.Receipt{}, err
		}
		twin, err := f.NearerTwin(ctx, e, receipt)
		if err != nil || twin == nil {
			return receipt, err
		}
		_, err = f.Ledger.Adopt(ctx, twin, lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromLookup, Doubt: twin.Doubt()})
		if err != nil && !errors.Is(err, lifecycle.ErrBadReceipt) {
			return gateway.Receipt{}, err
		}
	}
	return gateway.Receipt{}, fmt.Errorf("%w: several notices with this number and text have no receipt", gateway.ErrInconclusive)
}

// NearerTwin returns the notice that has a better claim than e to the message that e's lookup matched, or nil.
func (f Finder) NearerTwin(ctx context.Context, e *lifecycle.Entry, match gateway.Receipt) (*lifecycle.Entry, error) {
	twins, err := Of(f.Ledger).NearerTwins(ctx, e, f.Gateway.Contract(), match.MatchedAt)
	if err != nil || len(twins) == 0 {
		return nil, err
	}
	// Twins may differ in their links, which can rule one out.
	message, err := f.Fetch(ctx, match.MessageID)
	if errors.Is(err, gateway.ErrNotFound) {
		return nil, fmt.Errorf("%w: a matching message was deleted while it was read", gateway.ErrInconclusive)
	} else if err != nil {
		return nil, err
	}
	for _, twin := range twins {
		if message.Matches(gateway.Key(twin.ID), twin.Text) && !twin.Sender.Excludes(message.Sender) {
			return twin, nil
		}
	}
	return nil, nil
}

// Fetch reads one message by its id.
func (f Finder) Fetch(ctx context.Context, messageID string) (gateway.Logged, error) {
	ctx, cancel := f.bound(ctx)
	defer cancel()
	return f.Gateway.Fetch(ctx, messageID)
}

// lookup starts its timeout afresh at each answer, because a number with a long history takes many pages.
func (f Finder) lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	timeout := f.Ledger.Timing().LookupTimeout()
	ctx, cancel := context.WithTimeout(ctx, maxRenewals*timeout)
	defer cancel()
	silence := time.AfterFunc(timeout, cancel)
	defer silence.Stop()
	return f.Gateway.Lookup(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { silence.Reset(timeout) }}), query)
}

func (f Finder) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, f.Ledger.Timing().LookupTimeout())
}
