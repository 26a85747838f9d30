package twilio

import (
	"context"
	"net/url"
	"slices"
	"time"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
)

var _ gateway.LogPager = (*Client)(nil)

// LogPage implements gateway.LogPager. Twilio's dates are in whole seconds.
func (c *Client) LogPage(ctx context.Context, from string, since time.Time, cursor string) ([]gateway.Logged, string, error) {
	since = since.Truncate(time.Second)
	// A messaging service may send by RCS in place of the From that it was given.
	if c.Contract().Sender.Service != "" {
		from = ""
	}
	listed, next, err := c.pageSince(ctx, &openapi.ListMessageParams{From: optional(from)}, since, cursor)
	if err != nil {
		return nil, "", err
	}
	rows, err := outbound(listed)
	if err != nil {
		return nil, "", err
	}
	var messages []gateway.Logged
	for _, message := range rows {
		if !message.CreatedAt.Before(since) {
			messages = append(messages, message.Logged)
		}
	}
	return messages, next, nil
}

// pageSince reads the page at the cursor. The list is sorted by the date sent, newest first,
// so no next page is named once this one ends before that time.
func (c *Client) pageSince(ctx context.Context, params *openapi.ListMessageParams, since time.Time, cursor string) (
	rows []openapi.ApiV2010Message, next string, _ error,
) {
	position, err := url.ParseQuery(cursor)
	if err != nil {
		return nil, "", &gateway.Error{Class: gateway.Unknown, Detail: "the cursor is not one of Twilio's"}
	}
	page, err := (&call{ctx: ctx, client: c}).page(params.SetPageSize(pageSize), position)
	if err != nil {
		return nil, "", err
	}
	past, err := endsBefore(page.Messages, since)
	if err != nil || past || value(page.NextPageUri) == "" {
		return page.Messages, "", err
	}
	if position, err = nextPosition(*page.NextPageUri, position); err != nil {
		return nil, "", err
	}
	// The link's other parts can hold a phone number, and a caller may store the cursor.
	return page.Messages, url.Values{"PageToken": position["PageToken"], "Page": position["Page"]}.Encode(), nil
}

// endsBefore reports whether the last of the messages that have left the queue left it before that time.
func endsBefore(rows []openapi.ApiV2010Message, since time.Time) (bool, error) {
	for i := range slices.Backward(rows) {
		if sentAt, err := dateSent(&rows[i]); err != nil || !sentAt.IsZero() {
			return sentAt.Before(since), err
		}
	}
	return false, nil
}
