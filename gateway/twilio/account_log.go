package twilio

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

// Log implements gateway.Gateway. It reads the account's whole log: Twilio filters
// and sorts by the date sent, which a queued message does not have.
func (c *Client) Log(ctx context.Context, since time.Time, visit func(gateway.Logged) error) error {
	return c.list(ctx, "", since, 0, visit)
}
