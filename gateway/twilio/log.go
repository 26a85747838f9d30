package twilio

import (
	"context"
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

// list visits the outbound messages created since that time, to one recipient or
// to all. With a limit, it fails with errCapped when more than that many are listed.
func (c *Client) list(ctx context.Context, to string, since time.Time, limit int, visit func(gateway.Logged) error) error {
	since = since.Truncate(time.Second) // Twilio's dates are in whole seconds.
	params := &openapi.ListMessageParams{To: optional(to), PageSize: new(pageSize)}
	var position url.Values
	for read := 0; limit == 0 || read < limit; {
		page, err := (&call{ctx: ctx, client: c}).page(params, position)
		if err != nil {
			return err
		}
		for i := range page.Messages {
			if inbound(&page.Messages[i]) {
				continue
			}
			message, err := logged(&page.Messages[i])
			if err == nil && !message.CreatedAt.Before(since) {
				err = visit(message)
			}
			if err != nil {
				return err
			}
		}
		if value(page.NextPageUri) == "" {
			return nil
		}
		// Only the position is taken from the link, so credentials never follow it elsewhere.
		next, err := url.Parse(*page.NextPageUri)
		if err != nil || next.Query().Get("PageToken") == "" || next.Query().Get("PageToken") == position.Get("PageToken") {
			return unreadable()
		}
		position = next.Query()
		read += max(len(page.Messages), 1)
	}
	return errCapped
}

func (c *call) page(params *openapi.ListMessageParams, position url.Values) (*openapi.ListMessageResponse, error) {
	page, err := c.api().PageMessage(params, position.Get("PageToken"), position.Get("Page"))
	// twilio-go reads "200 {}" as an empty list.
	if err != nil || page.Messages == nil {
		return nil, adapter.ReadFailure(c.failed())
	}
	return page, nil
}

func inbound(message *openapi.ApiV2010Message) bool { return value(message.Direction) == "inbound" }

func logged(message *openapi.ApiV2010Message) (gateway.Logged, error) {
	created, err := time.Parse(dateLayout, value(message.DateCreated))
	if err != nil || !isSID(value(message.Sid)) {
		return gateway.Logged{}, unreadable()
	}
	found := receipt(*message.Sid, value(message.Status), value(message.ErrorCode))
	found.LookedUp = true
	to, body := value(message.To), value(message.Body)
	return gateway.Logged{
		Receipt:   found,
		To:        to,
		CreatedAt: created,
		Sender:    gateway.Sender{From: value(message.From), Service: value(message.MessagingServiceSid)},
		Redacted:  body == "" || to == "" || strings.ContainsAny(to, "X*"),
		// An empty body has the same fingerprint as a text of only a link or an emoji.
		Matches: func(_, text string) bool {
			return body != "" && gateway.Fingerprint(body) == gateway.Fingerprint(text)
		},
	}, nil
}
