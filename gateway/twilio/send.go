package twilio

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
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
	// twilio-go's CreateMessage would take longer to build this form than the post takes to send.
	form := c.sender + "&To=" + url.QueryEscape(message.To) + "&Body=" + url.QueryEscape(message.Text)
	if callback := c.statusCallback(message.Key); callback != "" {
		form += "&StatusCallback=" + url.QueryEscape(callback)
	}
	if message.ValidFor != 0 {
		form += "&ValidityPeriod=" + strconv.Itoa(int(min(max(message.ValidFor, time.Second), maxValidity)/time.Second))
	}
	answer, err := c.wire.Post(ctx, "/2010-04-01/Accounts/"+c.accountSID+"/Messages.json", c.postHeader, []byte(form))
	if failure := failureOf(answer, err); failure != nil {
		return gateway.Receipt{}, failure
	}
	var created openapi.ApiV2010Message
	if json.Unmarshal(answer.Body, &created) != nil || !isSID(value(created.Sid)) {
		return gateway.Receipt{}, unreadable()
	}
	return receiptFor(&created), nil
}

func senderFields(config Config) string {
	fields := url.Values{}
	if config.From != "" {
		fields.Set("From", config.From)
	}
	if config.MessagingServiceSID != "" {
		fields.Set("MessagingServiceSid", config.MessagingServiceSID)
	}
	return fields.Encode()
}

// ShouldRetry implements gateway.Gateway.
func (c *Client) ShouldRetry(err error) bool { return gateway.ShouldRetry(err) }

func isSID(s string) bool { return adapter.IsToken(s, "") }
