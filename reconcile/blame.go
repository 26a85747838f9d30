package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

// A gateway that cannot be read slows the reads of its log, and fails no pass. Any other error is the ledger's, and
// fails the pass. A lookup asks both, so the gateway's errors are marked where they arise.

// gatewayError marks what a read of the gateway returned.
type gatewayError struct{ error }

func (e gatewayError) Unwrap() error { return e.error }

func fromGateway(err error) error {
	if err == nil {
		return nil
	}
	return gatewayError{err}
}

// blame parts an error, which may join several, into the gateway's and the ledger's.
func blame(err error) (gateways, ledgers error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			theirs, ours := blame(part)
			gateways, ledgers = errors.Join(gateways, theirs), errors.Join(ledgers, ours)
		}
		return gateways, ledgers
	}
	if _, marked := errors.AsType[gatewayError](err); marked {
		return err, nil
	}
	return nil, unlessLocked(err)
}

// markedGateway marks the errors of the reads that look for one notice.
type markedGateway struct{ gateway.Gateway }

// Lookup returns the ledger's error if that is why it failed, as a gateway reports it as one of its own.
func (g markedGateway) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	var ledgerErr error
	owned := query.Owned
	query.Owned = func(ctx context.Context, messageIDs []string) ([]string, error) {
		ids, err := owned(ctx, messageIDs)
		// If the lookup's time has run out, it is the gateway that used it up.
		if ctx.Err() == nil {
			ledgerErr = errors.Join(ledgerErr, err)
		}
		return ids, err
	}
	receipt, err := g.Gateway.Lookup(ctx, query)
	if ledgerErr != nil {
		return gateway.Receipt{}, ledgerErr
	}
	return receipt, fromGateway(err)
}

func (g markedGateway) Fetch(ctx context.Context, messageID string) (gateway.Logged, error) {
	message, err := g.Gateway.Fetch(ctx, messageID)
	return message, fromGateway(err)
}

// Recent returns no messages if the gateway is no RecentLister. That is safe, because an empty result proves nothing.
func (g markedGateway) Recent(ctx context.Context, since time.Time) ([]gateway.Logged, error) {
	lister, lists := g.Gateway.(gateway.RecentLister)
	if !lists {
		return nil, nil
	}
	messages, err := lister.Recent(ctx, since)
	return messages, fromGateway(err)
}
