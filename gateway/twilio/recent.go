package twilio

import (
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

const (
	recentPageSize = 100
	// recentPages is two because replies and queued messages can fill the first.
	recentPages = 2
)

// Recent implements gateway.RecentLister. Twilio's dates are in whole seconds, so it leaves
// out a message from the second in which since falls: that one could be older.
func (c *Client) Recent(ctx context.Context, since time.Time) ([]gateway.Logged, error) {
	var recent []gateway.Logged
	read := 0
	for page, err := range c.pages(ctx, "", recentPageSize) {
		if err != nil {
			return nil, err
		}
		for _, message := range page {
			if !message.CreatedAt.Before(since) {
				recent = append(recent, message.Logged)
			}
		}
		// The list is sorted by the date sent, so the next page would be older still.
		reachedOlder := slices.ContainsFunc(page, func(message row) bool { return message.sent && message.CreatedAt.Before(since) })
		if read++; read == recentPages || reachedOlder {
			break
		}
	}
	slices.SortStableFunc(recent, func(a, b gateway.Logged) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return recent, nil
}
