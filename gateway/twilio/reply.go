package twilio

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

var (
	_ gateway.ReplyReader = (*Client)(nil)
	_ gateway.ReplyLister = (*Client)(nil)
)

const replyPath = "/twilio/inbound"

// optOutTypes come only through a messaging service that has Advanced Opt-Out on.
var optOutTypes = map[string]gateway.Keyword{"STOP": gateway.KeywordStop, "START": gateway.KeywordStart, "HELP": gateway.KeywordHelp}

// ReplyPath implements gateway.ReplyReader. A proxy must strip any path prefix of the public URL.
func (c *Client) ReplyPath() string { return replyPath }

// ReadReply implements gateway.ReplyReader.
func (c *Client) ReadReply(request *http.Request) (gateway.Reply, error) {
	form, err := c.signedForm(request, replyPath)
	switch {
	case err != nil:
		return gateway.Reply{}, err
	case !isSID(form.Get("MessageSid")):
		return gateway.Reply{}, errors.New("the reply has no readable MessageSid")
	case form.Get("From") == "":
		return gateway.Reply{}, errors.New("the reply has no From")
	case form.Get("MessageStatus") != "" && !isReceived(form.Get("MessageStatus")):
		return gateway.Reply{}, errors.New("this is a status callback, not a reply")
	}
	return gateway.Reply{
		MessageID: form.Get("MessageSid"),
		From:      plainNumber(form.Get("From")),
		To:        gateway.Sender{From: form.Get("To"), Service: form.Get("MessagingServiceSid")},
		Text:      adapter.ReplyText(form.Get("Body")),
		Keyword:   optOutTypes[strings.ToUpper(form.Get("OptOutType"))],
	}, nil
}

// AcknowledgeReply implements gateway.ReplyReader with empty TwiML. Twilio logs an error for JSON.
func (c *Client) AcknowledgeReply(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/xml")
	_, _ = io.WriteString(w, "<Response></Response>")
}

// listable matches a sender that is written as Twilio logs it: a number in E.164, or a short code.
var listable = regexp.MustCompile(`^(\+[0-9]+|[0-9]{3,6})$`)

// ReplyPage implements gateway.ReplyLister. Twilio cannot filter by direction or by service, so for a
// messaging service it reads the whole account's list. Twilio's dates are in whole seconds.
func (c *Client) ReplyPage(ctx context.Context, since time.Time, cursor string) ([]gateway.Reply, string, error) {
	contract := c.Contract()
	sender := contract.Sender
	// A customer cannot reply to an alphanumeric sender, except by RCS.
	if !usesRCS(sender) && strings.ContainsFunc(sender.From, unicode.IsLetter) {
		return nil, "", nil
	}
	since = since.Truncate(time.Second)
	// The filter is by whole days, and starts one early in case it leaves out the day that it names.
	const day = 24 * time.Hour
	params := &openapi.ListMessageParams{DateSentAfter: new(since.UTC().Truncate(day).Add(-day))}
	if !usesRCS(sender) && listable.MatchString(sender.From) && len(contract.Forms(sender.From)) == 1 {
		params.To = &sender.From
	}
	rows, next, err := c.pageSince(ctx, params, since, cursor)
	if err != nil {
		return nil, "", err
	}
	var replies []gateway.Reply
	for i := range rows {
		if !inbound(&rows[i]) {
			continue
		}
		reply, err := listedReply(&rows[i])
		if err != nil {
			return nil, "", err
		}
		if !reply.ReceivedAt.Before(since) && sender.Receives(reply) {
			replies = append(replies, reply)
		}
	}
	return replies, next, nil
}

func listedReply(message *openapi.ApiV2010Message) (gateway.Reply, error) {
	created, err := time.Parse(dateLayout, value(message.DateCreated))
	if err != nil || !isSID(value(message.Sid)) {
		return gateway.Reply{}, unreadable()
	}
	return gateway.Reply{
		MessageID:  *message.Sid,
		From:       plainNumber(value(message.From)),
		To:         gateway.Sender{From: value(message.To), Service: value(message.MessagingServiceSid)},
		Text:       adapter.ReplyText(value(message.Body)),
		ReceivedAt: created,
	}, nil
}
