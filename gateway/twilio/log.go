package twilio

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

// pageSize is the most that Twilio puts on a page.
const pageSize = 1000

// dateLayout is RFC 2822, where a day may have one digit.
const dateLayout = "Mon, 2 Jan 2006 15:04:05 -0700"

// Fetch implements gateway.Gateway. An inbound message counts as none.
func (c *Client) Fetch(ctx context.Context, messageID string) (gateway.Logged, error) {
	// An operator may have typed the id, and twilio-go puts it in the path unescaped.
	if !isSID(messageID) {
		return gateway.Logged{}, gateway.ErrNotFound
	}
	fetch := call{ctx: ctx, client: c}
	message, err := fetch.api().FetchMessage(messageID, nil)
	switch {
	case fetch.answer.Status == http.StatusNotFound && errorCode(fetch.answer) == codeNotFound:
		return gateway.Logged{}, gateway.ErrNotFound
	case err != nil:
		return gateway.Logged{}, adapter.ReadFailure(fetch.failed())
	case inbound(message):
		return gateway.Logged{}, gateway.ErrNotFound
	}
	return logged(message)
}

// Probe implements gateway.Gateway by listing one message, which also shows that
// the credentials may make lookups.
func (c *Client) Probe(ctx context.Context) (time.Time, error) {
	probe := call{ctx: ctx, client: c}
	if _, err := probe.page(&openapi.ListMessageParams{PageSize: new(1)}, nil); err != nil {
		return time.Time{}, err
	}
	return probe.answer.Date(), nil
}

// row is an outbound message in a list.
type row struct {
	gateway.Logged
	body string
	// sent is false while the message is queued, when its place in the list is unknown.
	sent bool
}

// recipientLog yields the messages to the query's recipient, however the log spells it. An error ends it.
func (c *Client) recipientLog(ctx context.Context, query gateway.Query) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for _, address := range c.addresses(query) {
			for page, err := range c.pages(ctx, address, pageSize) {
				if err != nil {
					yield(row{}, err)
					return
				}
				for _, message := range page {
					if !yield(message, nil) {
						return
					}
				}
			}
		}
	}
}

// pages yields the outbound messages of each page, to one recipient or to all. An error ends it.
func (c *Client) pages(ctx context.Context, to string, size int) iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		params := &openapi.ListMessageParams{To: optional(to), PageSize: &size}
		var position url.Values
		for {
			page, err := (&call{ctx: ctx, client: c}).page(params, position)
			if err != nil {
				yield(nil, err)
				return
			}
			rows, err := outbound(page.Messages)
			if !yield(rows, err) || err != nil || value(page.NextPageUri) == "" {
				return
			}
			// Only the position is taken from the link, so credentials never follow it elsewhere.
			next, err := url.Parse(*page.NextPageUri)
			if err != nil || next.Query().Get("PageToken") == "" || next.Query().Get("PageToken") == position.Get("PageToken") {
				yield(nil, unreadable())
				return
			}
			position = next.Query()
		}
	}
}

func outbound(messages []openapi.ApiV2010Message) ([]row, error) {
	var rows []row
	for i := range messages {
		message := &messages[i]
		if inbound(message) {
			continue
		}
		read, err := logged(message)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{Logged: read, body: value(message.Body), sent: value(message.DateSent) != ""})
	}
	return rows, nil
}

func (c *call) page(params *openapi.ListMessageParams, position url.Values) (*openapi.ListMessageResponse, error) {
	page, err := c.api().PageMessage(params, position.Get("PageToken"), position.Get("Page"))
	// twilio-go reads "200 {}" as an empty list.
	if err != nil || page.Messages == nil {
		return nil, adapter.ReadFailure(c.failed())
	}
	return page, nil
}

func inbound(message *openapi.ApiV2010Message) bool {
	return value(message.Direction) == "inbound" || isReceived(value(message.Status))
}

func isReceived(status string) bool { return status == "received" || status == "receiving" }

// automatic reports whether the message was sent in answer to a text or during a call. No post makes such a one.
func automatic(message *openapi.ApiV2010Message) bool {
	return value(message.Direction) == "outbound-reply" || value(message.Direction) == "outbound-call"
}

func logged(message *openapi.ApiV2010Message) (gateway.Logged, error) {
	created, err := time.Parse(dateLayout, value(message.DateCreated))
	if err != nil || !isSID(value(message.Sid)) {
		return gateway.Logged{}, unreadable()
	}
	found := receiptFor(message)
	found.LookedUp = true
	to, body, posted := plainNumber(value(message.To)), value(message.Body), !automatic(message)
	return gateway.Logged{
		Receipt:   found,
		To:        to,
		CreatedAt: created,
		Sender:    gateway.Sender{From: value(message.From), Service: value(message.MessagingServiceSid)},
		Automatic: !posted,
		Redacted:  body == "" || to == "" || masked(to),
		Matches:   func(_, text string) bool { return posted && sameWording(body, text) && !linksElsewhere(body, text) },
	}, nil
}

// masked reports whether redaction has hidden some of the number's digits.
func masked(number string) bool { return strings.ContainsAny(number, "X*") }
