package twilio

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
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
	created := readCreated(answer.Body)
	if !isSID(value(created.Sid)) {
		return gateway.Receipt{}, unreadable()
	}
	return receiptFor(&created), nil
}

// readCreated picks out the fields of a receipt, at a fraction of the cost of decoding the whole message. Invalid JSON has none.
func readCreated(body []byte) (created openapi.ApiV2010Message) {
	if !gjson.ValidBytes(body) {
		return created
	}
	// A copy, so that a receipt does not keep the whole answer in memory.
	text := func(field gjson.Result) *string { return new(strings.Clone(field.Str)) }
	for name, field := range gjson.ParseBytes(body).ForEach {
		switch name.Str {
		case "sid":
			created.Sid = text(field)
		case "status":
			created.Status = text(field)
		case "error_code":
			created.ErrorCode = new(int(field.Int()))
		case "num_segments":
			created.NumSegments = text(field)
		case "price":
			created.Price = text(field)
		case "price_unit":
			created.PriceUnit = text(field)
		}
	}
	return created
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
