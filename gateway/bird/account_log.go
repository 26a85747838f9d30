package bird

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

var _ gateway.LogReader = (*Client)(nil)

// Log implements gateway.Gateway.
func (c *Client) Log(ctx context.Context, since time.Time, visit func(gateway.Logged) error) error {
	_, err := c.ReadLog(ctx, gateway.LogRead{Since: since}, visit)
	return err
}

// ReadLog implements gateway.LogReader. Bird filters by the time of creation, so a read is always complete.
func (c *Client) ReadLog(ctx context.Context, read gateway.LogRead, visit func(gateway.Logged) error) (complete bool, err error) {
	query := createdSince(read.Since)
	for {
		var listed page
		if err := read.Page(ctx, func(ctx context.Context) (err error) {
			listed, err = c.page(ctx, query)
			return err
		}); err != nil {
			return false, err
		}
		for _, record := range listed.Data {
			if err := visit(record.logged()); err != nil {
				return false, err
			}
		}
		switch listed.NextCursor {
		case "":
			return true, nil
		case query.Get("starting_after"):
			return false, unreadable()
		}
		query.Set("starting_after", listed.NextCursor)
	}
}
