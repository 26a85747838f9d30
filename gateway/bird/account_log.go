package bird

import (
	"context"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

var _ gateway.LogReader = (*Client)(nil)

// ReadLog implements gateway.LogReader. Bird filters by the time of creation, so a read is always complete.
func (c *Client) ReadLog(ctx context.Context, read gateway.LogRead, visit func(gateway.Logged) error) (complete bool, err error) {
	query := url.Values{"created_after": {read.Since.UTC().Format(time.RFC3339)}, "limit": {pageSize}}
	for {
		var listed page
		if err := read.Page(ctx, func(ctx context.Context) (err error) {
			listed, err = c.page(ctx, query)
			return err
		}); err != nil {
			return false, err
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
