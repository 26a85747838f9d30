package bird

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

// pageSize is the most that Bird puts on a page.
const pageSize = 100

type page struct {
	Data       []record `json:"data"`
	NextCursor string   `json:"next_cursor"`
	date       time.Time
}

// Fetch implements gateway.Gateway. An inbound message counts as none.
func (c *Client) Fetch(ctx context.Context, messageID string) (gateway.Logged, error) {
	// An operator may have typed the id, and it goes in the path.
	if !isID(messageID) {
		return gateway.Logged{}, gateway.ErrNotFound
	}
	answer, err := c.wire.Get(ctx, messagesPath+"/"+messageID, c.header)
	if err != nil {
		return gateway.Logged{}, err
	}
	if !answer.Succeeded() {
		if _, fromBird := readProblem(answer); fromBird && answer.Status == http.StatusNotFound {
			return gateway.Logged{}, gateway.ErrNotFound
		}
		return gateway.Logged{}, adapter.ReadFailure(refusal(answer))
	}
	var found record
	switch {
	case json.Unmarshal(answer.Body, &found) != nil, !found.readable():
		return gateway.Logged{}, unreadable()
	case found.inbound():
		return gateway.Logged{}, gateway.ErrNotFound
	}
	return found.logged(), nil
}

// Recent implements gateway.RecentLister with one page of the list, which is newest first.
func (c *Client) Recent(ctx context.Context, since time.Time) ([]gateway.Logged, error) {
	filter := createdSince(since)
	filter.Set("direction", "outbound")
	listed, err := c.page(ctx, filter)
	if err != nil {
		return nil, err
	}
	var recent []gateway.Logged
	for _, message := range listed.Data {
		// The filter is in whole seconds.
		if !message.CreatedAt.Before(since) {
			recent = append(recent, message.logged())
		}
	}
	slices.SortStableFunc(recent, func(a, b gateway.Logged) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return recent, nil
}

// Probe implements gateway.Gateway by listing one message, which also shows that
// the API key may make lookups.
func (c *Client) Probe(ctx context.Context) (time.Time, error) {
	listed, err := c.page(ctx, url.Values{"limit": {"1"}})
	return listed.date, err
}

func createdSince(since time.Time) url.Values {
	return url.Values{"created_after": {since.UTC().Format(time.RFC3339)}, "limit": {strconv.Itoa(pageSize)}}
}

// list yields the outbound messages that the filter selects. An error ends it.
func (c *Client) list(ctx context.Context, filter url.Values) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		filter := maps.Clone(filter)
		for {
			listed, err := c.page(ctx, filter)
			if err != nil {
				yield(record{}, err)
				return
			}
			for _, message := range listed.Data {
				if !yield(message, nil) {
					return
				}
			}
			switch listed.NextCursor {
			case "":
				return
			case filter.Get("starting_after"):
				yield(record{}, unreadable())
				return
			}
			filter.Set("starting_after", listed.NextCursor)
		}
	}
}

// page reads one page. It keeps the inbound messages if the filter asks for those, and else the outbound.
func (c *Client) page(ctx context.Context, filter url.Values) (page, error) {
	answer, err := c.wire.Get(ctx, messagesPath+"?"+filter.Encode(), c.header)
	if err != nil {
		return page{}, err
	}
	if !answer.Succeeded() {
		return page{}, adapter.ReadFailure(refusal(answer))
	}
	listed := page{date: answer.Date()}
	// An answer without the array is not an empty list.
	if json.Unmarshal(answer.Body, &listed) != nil || listed.Data == nil {
		return page{}, unreadable()
	}
	inbound := filter.Get("direction") == "inbound"
	listed.Data = slices.DeleteFunc(listed.Data, func(message record) bool { return message.inbound() != inbound })
	if slices.ContainsFunc(listed.Data, func(message record) bool { return !message.readable() }) {
		return page{}, unreadable()
	}
	return listed, nil
}
