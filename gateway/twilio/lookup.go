package twilio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

const (
	// lookupMargin allows for Twilio's clock and ours to differ.
	lookupMargin = 5 * time.Minute
	// lookupCap bounds the work for a recipient with a very long history.
	lookupCap = 5000
)

var (
	errCapped     = inconclusive("the recipient has more than 5,000 messages")
	errRedacted   = inconclusive("a message to the recipient is redacted")
	errStranger   = inconclusive("a message to the recipient from around the post has another text")
	errTwinAbsent = inconclusive("a notice with the same recipient and text stands closed as absent")
)

func inconclusive(why string) error { return fmt.Errorf("%w: %s", gateway.ErrInconclusive, why) }

// Lookup implements gateway.Gateway. It lists the recipient's messages from five
// minutes before the first post, skips those that other notices own, and compares
// fingerprints.
func (c *Client) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	switch {
	case query.TwinAbsent:
		// Even a match could be the twin's message, listed late.
		return gateway.Receipt{}, errTwinAbsent
	case query.To == "":
		// Without the filter, Twilio would list everyone's messages.
		return gateway.Receipt{}, inconclusive("the recipient is no longer known")
	}
	var listed []gateway.Logged
	listErr := c.list(ctx, query.To, query.FirstPost.Add(-lookupMargin), lookupCap, func(message gateway.Logged) error {
		listed = append(listed, message)
		return nil
	})
	if listErr != nil && !errors.Is(listErr, errCapped) {
		return gateway.Receipt{}, listErr
	}
	// Asking after listing means that no message is newer than the answer.
	unowned, err := withoutOwned(ctx, listed, query)
	if err != nil {
		return gateway.Receipt{}, err
	}
	slices.SortStableFunc(unowned, func(a, b gateway.Logged) int {
		return cmp.Compare(a.CreatedAt.Sub(query.FirstPost).Abs(), b.CreatedAt.Sub(query.FirstPost).Abs())
	})

	windowEnd := slices.MaxFunc([]time.Time{query.FirstPost, query.LastPost}, time.Time.Compare).Add(lookupMargin)
	verdict := cmp.Or(listErr, gateway.ErrNotFound)
	for _, message := range unowned {
		switch {
		case message.Matches(query.Key, query.Text):
			return message.Receipt, nil
		case message.Redacted:
			verdict = errRedacted
		case !message.CreatedAt.After(windowEnd):
			// It could be ours, rewritten in a way that the fingerprint does not survive.
			verdict = errStranger
		}
	}
	return gateway.Receipt{}, verdict
}

func withoutOwned(ctx context.Context, listed []gateway.Logged, query gateway.Query) ([]gateway.Logged, error) {
	if len(listed) == 0 || query.Owned == nil {
		return listed, nil
	}
	ids := make([]string, len(listed))
	for i, message := range listed {
		ids[i] = message.Receipt.MessageID
	}
	owned, err := query.Owned(ctx, ids)
	if err != nil {
		return nil, &gateway.Error{Class: gateway.Unknown, Detail: "could not read which messages belong to other notices"}
	}
	return slices.DeleteFunc(listed, func(message gateway.Logged) bool {
		return slices.Contains(owned, message.Receipt.MessageID)
	}), nil
}
