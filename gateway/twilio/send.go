package twilio

import (
	"context"
	"time"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
	"github.com/sendonce/sendonce/gateway/wire"
)

// maxValidity is the longest ValidityPeriod that Twilio takes. The shortest is a second.
const maxValidity = 36000 * time.Second

// SendOnce implements gateway.Gateway. With a doubt it only looks, whatever doubt.Repost says.
func (c *Client) SendOnce(ctx context.Context, message gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
	if doubt != nil {
		return wire.StillInDoubt(c.Lookup(ctx, doubt.Query))
	}
	params := openapi.CreateMessageParams{
		To:                  &message.To,
		Body:                &message.Text,
		From:                c.from,
		MessagingServiceSid: c.messagingService,
		StatusCallback:      optional(c.statusCallback(message.Key)),
	}
	if message.ValidFor != 0 {
		params.SetValidityPeriod(int(min(max(message.ValidFor, time.Second), maxValidity) / time.Second))
	}
	create := call{ctx: ctx, client: c}
	created, err := create.api().CreateMessage(&params)
	if err != nil || !isSID(value(created.Sid)) {
		return gateway.Receipt{}, create.failed()
	}
	return receiptFor(created), nil
}

// ShouldRetry implements gateway.Gateway.
func (c *Client) ShouldRetry(err error) bool { return gateway.ShouldRetry(err) }

func isSID(s string) bool { return adapter.IsToken(s, "") }
