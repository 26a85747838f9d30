package bird

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

// post must encode to the same bytes on every attempt and in every version, or Bird
// refuses the repeat. That rules out a validity period, which shrinks.
type post struct {
	To       string `json:"to"`
	From     string `json:"from"`
	Text     string `json:"text"`
	Category string `json:"category"`
	Tags     [1]tag `json:"tags"`
}

// SendOnce implements gateway.Gateway. It ignores message.ValidFor.
func (c *Client) SendOnce(ctx context.Context, message gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
	if doubt != nil && !doubt.Repost {
		return wire.StillInDoubt(c.Lookup(ctx, doubt.Query))
	}
	body, err := json.Marshal(&post{
		To: message.To, From: c.from, Text: message.Text, Category: "transactional", Tags: [1]tag{keyTag(message.Key)},
	})
	if err != nil {
		return gateway.Receipt{}, fmt.Errorf("bird: encode a message: %w", err)
	}
	header := maps.Clone(c.header)
	header.Set("Content-Type", "application/json")
	header.Set("Idempotency-Key", message.Key)

	answer, err := c.wire.Post(ctx, messagesPath, header, body)
	if err != nil {
		return gateway.Receipt{}, err
	}
	if !answer.Succeeded() {
		return gateway.Receipt{}, refusal(answer)
	}
	var created outcome
	if json.Unmarshal(answer.Body, &created) != nil || !isID(created.ID) {
		return gateway.Receipt{}, unreadable()
	}
	return created.receipt(), nil
}

// ShouldRetry implements gateway.Gateway. A retry after an error with KeyVoid must only look.
func (c *Client) ShouldRetry(err error) bool { return gateway.ShouldRetry(err) }
