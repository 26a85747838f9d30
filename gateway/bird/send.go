package bird

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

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

// SendOnce implements gateway.Gateway. It ignores message.ValidFor, as Bird refuses a post that has a validity period.
func (c *Client) SendOnce(ctx context.Context, message gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
	if doubt != nil {
		// Our timeout may have hidden a 5xx, which frees the key. So only an empty lookup lets the post be repeated.
		if receipt, err := c.Lookup(ctx, doubt.Query); !doubt.Repost || !errors.Is(err, gateway.ErrNotFound) {
			return wire.StillInDoubt(receipt, err)
		}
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
		failure := refusal(answer)
		if doubt == nil && answer.Status == http.StatusConflict && failure.Code == codeName(codeKeyReused) {
			failure = c.reusedKey(ctx, message, failure)
		}
		return gateway.Receipt{}, failure
	}
	var created outcome
	if json.Unmarshal(answer.Body, &created) != nil || !isID(created.ID) {
		return gateway.Receipt{}, unreadable()
	}
	return created.receipt(), nil
}

// reusedKey classifies E01005 for a message that is not in doubt. The usual cause is that Bird refused our
// sender and the shop then changed it, so the key holds only a refusal and the message can wait for it to expire.
// A ledger restored from a backup can have forgotten a message, though, so the log must show none.
func (c *Client) reusedKey(ctx context.Context, message gateway.Message, unknown *gateway.Error) *gateway.Error {
	_, err := c.Lookup(ctx, gateway.Query{Key: message.Key, To: message.To, Text: message.Text})
	if !errors.Is(err, gateway.ErrNotFound) {
		return unknown
	}
	return &gateway.Error{
		Class: gateway.Held, Fault: gateway.FaultSender, Code: unknown.Code, OneMessage: true,
		Detail: "Bird keeps the key of a refused post for up to three hours, and the sender has changed since (Bird " + codeKeyReused + ")",
	}
}

// ShouldRetry implements gateway.Gateway. A retry after an error with KeyVoid must only look.
func (c *Client) ShouldRetry(err error) bool { return gateway.ShouldRetry(err) }
