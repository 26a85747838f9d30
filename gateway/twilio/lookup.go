package twilio

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

const (
	// lookupMargin allows for Twilio's clock and ours to differ.
	lookupMargin = 5 * time.Minute
	// lookupCap bounds the messages that one lookup weighs.
	lookupCap = 5000
)

var (
	errCapped     = adapter.Inconclusive("the recipient has more than 5,000 messages from the time of the post")
	errRedacted   = adapter.Inconclusive("a message to the recipient is redacted")
	errAltered    = adapter.Inconclusive("a message to the recipient from around the post has a similar text")
	errOtherLink  = adapter.Inconclusive("a message to the recipient since the post has this text with another link")
	errNoText     = adapter.Inconclusive("the recipient has a message from around the post, and the notice has no text to compare it with")
	errTwinAbsent = adapter.Inconclusive("a notice with the same recipient and text stands closed as absent")
)

// Lookup implements gateway.Gateway. It lists the recipient's messages, under each form of
// the number, and compares the text with those that no other notice or sender accounts for.
func (c *Client) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	switch {
	case query.To == "":
		return gateway.Receipt{}, adapter.ErrNoRecipient
	case masked(query.To):
		return gateway.Receipt{}, errRedacted
	case query.MessageID != "":
		return c.findByID(ctx, query)
	case query.TwinAbsent:
		// Even a match could be the twin's message, listed late.
		return gateway.Receipt{}, errTwinAbsent
	}
	return c.findByText(ctx, query)
}

// findByID uses the list, not a fetch, because its purpose is to show what the list holds.
func (c *Client) findByID(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	for message, err := range c.recipientLog(ctx, query) {
		switch {
		case err != nil:
			return gateway.Receipt{}, err
		case message.Receipt.MessageID != query.MessageID:
		case message.Redacted:
			return gateway.Receipt{}, errRedacted
		default:
			return message.Receipt, nil
		}
	}
	return gateway.Receipt{}, gateway.ErrNotFound
}

func (c *Client) findByText(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	candidates, listErr := c.candidates(ctx, query)
	// The ledger is asked after the page was read, so its answer covers every message on the page.
	candidates, err := withoutOwned(ctx, candidates, query)
	if err != nil {
		return gateway.Receipt{}, cmp.Or(listErr, err)
	}
	// A date in whole seconds stands for the middle of its second.
	distance := func(c candidate) time.Duration { return c.createdAt.Add(time.Second / 2).Sub(query.FirstPost).Abs() }
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(distance(a), distance(b)) })

	for _, candidate := range candidates {
		if candidate.mismatch == nil {
			candidate.receipt.MatchedAt = candidate.createdAt
			return candidate.receipt, nil
		}
	}
	if len(candidates) > 0 && listErr == nil {
		return gateway.Receipt{}, candidates[0].mismatch
	}
	return gateway.Receipt{}, cmp.Or(listErr, gateway.ErrNotFound)
}

// candidate is a message that could be the one posted, unless another notice owns it.
type candidate struct {
	receipt   gateway.Receipt
	createdAt time.Time
	// mismatch is nil for a match. Otherwise it says why the message makes the lookup inconclusive.
	mismatch error
}

// candidates reads the recipient's whole list, because a queued message may stand anywhere in it.
// With an error it returns those that it has found, since a match stands whatever the rest holds.
func (c *Client) candidates(ctx context.Context, query gateway.Query) ([]candidate, error) {
	posts := postTimes(query)
	var found []candidate
	weighed := map[string]bool{}
	for message, err := range c.recipientLog(ctx, query) {
		if err != nil {
			return found, err
		}
		id, created := message.Receipt.MessageID, message.CreatedAt
		// A message from long after the post can be ours only if it has the same wording.
		if created.Before(posts.earliest) || weighed[id] || created.After(posts.latest) && !sameWording(message.body, query.Text) {
			continue
		}
		if len(weighed) == lookupCap {
			return found, errCapped
		}
		weighed[id] = true
		if mismatch := weigh(message, query, posts); !errors.Is(mismatch, errNotOurs) {
			found = append(found, candidate{receipt: message.Receipt, createdAt: created, mismatch: mismatch})
		}
	}
	return found, nil
}

// window is the time of a query's posts, in Twilio's whole seconds.
type window struct {
	first time.Time
	// earliest and latest bound what counts as around the posts.
	earliest, latest time.Time
}

func postTimes(query gateway.Query) window {
	first := query.FirstPost.Truncate(time.Second)
	last := slices.MaxFunc([]time.Time{query.FirstPost, query.LastPost}, time.Time.Compare)
	return window{first: first, earliest: first.Add(-lookupMargin), latest: last.Add(lookupMargin)}
}

var errNotOurs = errors.New("the message is plainly another")

// weigh returns nil for a match, errNotOurs for a message to skip, and else why it is neither.
func weigh(message row, query gateway.Query, posts window) error {
	otherLink := linksElsewhere(message.body, query.Text)
	switch {
	case message.Automatic, query.Excludes(message.Sender), otherLink && message.CreatedAt.Before(posts.first):
		return errNotOurs
	case query.Text == "":
		return errNoText
	case message.Matches(query.Key, query.Text):
		return nil
	case sameWording(message.body, query.Text):
		return errOtherLink
	case message.body == "":
		return errRedacted
	case sharesHalf(message.body, query.Text):
		// It could be ours, rewritten in a way that the fingerprint does not survive.
		return errAltered
	}
	return errNotOurs
}

func withoutOwned(ctx context.Context, candidates []candidate, query gateway.Query) ([]candidate, error) {
	if len(candidates) == 0 || query.Owned == nil {
		return candidates, nil
	}
	ids := make([]string, len(candidates))
	for i, candidate := range candidates {
		ids[i] = candidate.receipt.MessageID
	}
	owned, err := query.Owned(ctx, ids)
	if err != nil {
		return nil, &gateway.Error{Class: gateway.Unknown, Detail: "could not read which messages belong to other notices"}
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return slices.Contains(owned, c.receipt.MessageID) }), nil
}
