package bird

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

const pageSize = "100"

type page struct {
	Data       []record `json:"data"`
	NextCursor string   `json:"next_cursor"`
	date       time.Time
}

// Lookup implements gateway.Gateway. The tag names one notice, so it has no use
// for the query's text, times, TwinAbsent or Owned.
func (c *Client) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	tag := keyTag(query.Key)
	listed, err := c.page(ctx, url.Values{"tag": {tag.Name + ":" + tag.Value}, "limit": {pageSize}})
	if err != nil {
		return gateway.Receipt{}, err
	}
	if len(listed.Data) == 0 && listed.NextCursor == "" {
		return gateway.Receipt{}, gateway.ErrNotFound
	}
	for _, record := range listed.Data {
		message, err := record.logged()
		if err != nil {
			return gateway.Receipt{}, err
		}
		// Another installation on this workspace may have used the same notice id.
		if message.Matches(query.Key, query.Text) && message.To == query.To {
			return message.Receipt, nil
		}
	}
	return gateway.Receipt{}, fmt.Errorf("%w: Bird listed only messages with another tag or recipient", gateway.ErrInconclusive)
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
	if json.Unmarshal(answer.Body, &found) != nil {
		return gateway.Logged{}, unreadable()
	}
	if found.inbound() {
		return gateway.Logged{}, gateway.ErrNotFound
	}
	return found.logged()
}

// Log implements gateway.Gateway.
func (c *Client) Log(ctx context.Context, since time.Time, visit func(gateway.Logged) error) error {
	query := url.Values{"created_after": {since.UTC().Format(time.RFC3339)}, "limit": {pageSize}}
	for {
		listed, err := c.page(ctx, query)
		if err != nil {
			return err
		}
		for _, record := range listed.Data {
			if record.inbound() {
				continue
			}
			message, err := record.logged()
			if err == nil {
				err = visit(message)
			}
			if err != nil {
				return err
			}
		}
		switch listed.NextCursor {
		case "":
			return nil
		case query.Get("starting_after"):
			return unreadable()
		}
		query.Set("starting_after", listed.NextCursor)
	}
}

// Probe implements gateway.Gateway by listing one message, which also shows that
// the API key may make lookups.
func (c *Client) Probe(ctx context.Context) (time.Time, error) {
	listed, err := c.page(ctx, url.Values{"limit": {"1"}})
	return listed.date, err
}

func (c *Client) page(ctx context.Context, query url.Values) (page, error) {
	answer, err := c.wire.Get(ctx, messagesPath+"?"+query.Encode(), c.header)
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
	return listed, nil
}
