package lookup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// loggedControls is how many of the log's own messages are tried as controls.
const loggedControls = 3

// Control reports whether the same lookup that would find e's message finds a later one that is known to exist.
// A log that lags or is redacted fails this, and would otherwise make a sent text look absent.
func (f Finder) Control(ctx context.Context, e *lifecycle.Entry) (found bool, err error) {
	for _, try := range []func(context.Context, *lifecycle.Entry) (bool, error){f.laterNotice, f.laterCanary, f.laterInLog} {
		found, failure := try(ctx, e)
		if found {
			return true, failure
		}
		err = errors.Join(err, failure)
	}
	return false, err
}

// Purged reports whether the log has lost the messages that were sent just before e's last post.
// Call it after e's own lookup, so that it sees any purge that could have emptied that lookup.
func (f Finder) Purged(ctx context.Context, e *lifecycle.Entry) (bool, error) {
	witnesses, err := Of(f.Ledger).Witnesses(ctx, e, f.Gateway.Contract())
	if err != nil || len(witnesses) == 0 {
		return false, err
	}
	listed, err := f.anyListed(ctx, f.queries(witnesses))
	return !listed && err == nil, err
}

func (f Finder) laterNotice(ctx context.Context, e *lifecycle.Entry) (bool, error) {
	controls, err := Of(f.Ledger).Controls(ctx, e, f.Gateway.Contract())
	if err != nil {
		return false, err
	}
	return f.anyListed(ctx, f.queries(controls))
}

func (f Finder) laterCanary(ctx context.Context, e *lifecycle.Entry) (bool, error) {
	contract := f.Gateway.Contract()
	canaries, err := Of(f.Ledger).Canaries(ctx, contract, contract.ControlPrefix(e.To), e.ControlAfter())
	for _, canary := range canaries {
		// Each canary's text is unique, so a match counts even if the canary's message id was never stored.
		receipt, failure := f.lookup(ctx, gateway.Query{
			Key: gateway.Key(canary.ID), To: canary.To, Text: canary.Text(), FirstPost: canary.PostedAt, LastPost: canary.PostedAt,
			MessageID: canary.MessageID, Owned: ownedByNone,
		})
		if failure == nil {
			return true, Of(f.Ledger).NoteCanaryMessage(ctx, canary.ID, receipt.MessageID)
		}
		err = errors.Join(err, unread(failure))
	}
	return false, err
}

// laterInLog tries the account's newest messages, whoever sent them.
func (f Finder) laterInLog(ctx context.Context, e *lifecycle.Entry) (bool, error) {
	lister, ok := f.Gateway.(gateway.RecentLister)
	if !ok {
		return false, nil
	}
	listCtx, cancel := f.bound(ctx)
	defer cancel()
	recent, err := lister.Recent(listCtx, e.ControlAfter())
	if err != nil {
		return false, err
	}
	prefix := f.Gateway.Contract().ControlPrefix(e.To)
	var queries []gateway.Query
	for _, message := range recent {
		if !message.Redacted && strings.HasPrefix(message.To, prefix) && !message.CreatedAt.Before(e.ControlAfter()) && len(queries) < loggedControls {
			queries = append(queries, gateway.Query{
				To: message.To, FirstPost: message.CreatedAt, LastPost: message.CreatedAt, MessageID: message.Receipt.MessageID, Owned: ownedByNone,
			})
		}
	}
	return f.anyListed(ctx, queries)
}

func (f Finder) queries(sent []*lifecycle.Entry) []gateway.Query {
	var queries []gateway.Query
	for _, e := range sent {
		if !slices.ContainsFunc(queries, func(q gateway.Query) bool { return q.MessageID == e.MessageID }) {
			queries = append(queries, Of(f.Ledger).Query(e))
		}
	}
	return queries
}

// anyListed reports whether a lookup finds one of those known messages. If none does, it returns the reads that failed.
func (f Finder) anyListed(ctx context.Context, queries []gateway.Query) (listed bool, err error) {
	for _, query := range queries {
		receipt, failure := f.lookup(ctx, query)
		if failure == nil && receipt.MessageID == query.MessageID {
			return true, nil
		}
		err = errors.Join(err, unread(failure))
	}
	return false, err
}

// unread keeps only an error which says that the log could not be read.
func unread(err error) error {
	if errors.Is(err, gateway.ErrNotFound) || errors.Is(err, gateway.ErrInconclusive) {
		return nil
	}
	return err
}

func ownedByNone(context.Context, []string) ([]string, error) { return nil, nil }
