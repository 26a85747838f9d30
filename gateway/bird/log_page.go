package bird

import (
	"context"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

var _ gateway.LogPager = (*Client)(nil)

// LogPage implements gateway.LogPager.
func (c *Client) LogPage(ctx context.Context, from string, since time.Time, cursor string) ([]gateway.Logged, string, error) {
	filter := createdSince(since)
	filter.Set("direction", "outbound")
	if from != "" {
		filter.Set("from", from)
	}
	listed, err := c.pageAt(ctx, filter, cursor)
	if err != nil {
		return nil, "", err
	}
	var messages []gateway.Logged
	for _, message := range listed.Data {
		messages = append(messages, message.logged())
	}
	return messages, listed.NextCursor, nil
}

// pageSince reads the page at the cursor, of the messages in one direction.
func (c *Client) pageSince(ctx context.Context, direction string, since time.Time, cursor string) (page, error) {
	filter := createdSince(since)
	filter.Set("direction", direction)
	return c.pageAt(ctx, filter, cursor)
}

func (c *Client) pageAt(ctx context.Context, filter url.Values, cursor string) (page, error) {
	if cursor != "" {
		filter.Set("starting_after", cursor)
	}
	listed, err := c.page(ctx, filter)
	if err == nil && cursor != "" && listed.NextCursor == cursor {
		return page{}, unreadable()
	}
	return listed, err
}
