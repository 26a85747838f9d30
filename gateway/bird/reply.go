package bird

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

var _ gateway.ReplyLister = (*Client)(nil)

// ReplyPage implements gateway.ReplyLister.
func (c *Client) ReplyPage(ctx context.Context, since time.Time, cursor string) ([]gateway.Reply, string, error) {
	listed, err := c.pageSince(ctx, "inbound", since, cursor)
	if err != nil {
		return nil, "", err
	}
	sender := c.Contract().Sender
	var replies []gateway.Reply
	for _, message := range listed.Data {
		reply := gateway.Reply{
			MessageID:  message.ID,
			From:       message.From,
			To:         gateway.Sender{From: message.To},
			Text:       adapter.ReplyText(message.Text),
			ReceivedAt: message.CreatedAt,
		}
		if sender.Receives(reply) {
			replies = append(replies, reply)
		}
	}
	return replies, listed.NextCursor, nil
}
