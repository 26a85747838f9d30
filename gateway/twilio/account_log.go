package twilio

import (
	"context"
	"net/url"
	"time"

	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

var _ gateway.LogReader = (*Client)(nil)

// Log implements gateway.Gateway. It may read the account's whole history; see ReadLog.
func (c *Client) Log(ctx context.Context, since time.Time, visit func(gateway.Logged) error) error {
	_, err := c.ReadLog(ctx, gateway.LogRead{Since: since, Whole: true}, visit)
	return err
}

// ReadLog implements gateway.LogReader. Twilio lists by the date sent, newest first, so the read stops at
// the first page that lies wholly before the window. A queued message has no such date, and may be listed
// last. The read is therefore complete only if it reached the end, or met a queued message ahead of a sent one.
func (c *Client) ReadLog(ctx context.Context, read gateway.LogRead, visit func(gateway.Logged) error) (complete bool, err error) {
	// Twilio's dates are in whole seconds.
	read.Since = read.Since.Truncate(time.Second)
	scan := &logScan{client: c, read: read, visit: visit, visited: map[string]bool{}}
	pages, ended, err := scan.readDownTo(ctx, read.Since, read.Whole)
	if err != nil || scan.queuedAhead || !ended {
		return err == nil && scan.queuedAhead, err
	}
	if pages > 1 {
		// A message that left the queue meanwhile has moved from the last page to the first.
		scan.again = true
		_, _, err = scan.readDownTo(ctx, scan.newestSent, false)
	}
	return err == nil, err
}

// logScan is one ReadLog in progress.
type logScan struct {
	client *Client
	read   gateway.LogRead
	visit  func(gateway.Logged) error

	// newestSent is the first date sent that the list showed.
	newestSent time.Time
	// queuedAhead is set once a sent message has followed a queued one, so the queued are not listed last.
	metQueued, queuedAhead bool
	// again is set while the head of the list is read for the second time.
	again bool
	// visited holds the messages that could be listed twice: the queued, and those sent since newestSent.
	visited map[string]bool
}

// readDownTo reads from the head of the list until its end, or until a page lies wholly before that time.
// With toTheEnd it stops early only if no queued message can follow.
func (s *logScan) readDownTo(ctx context.Context, since time.Time, toTheEnd bool) (pages int, ended bool, err error) {
	var position url.Values
	for {
		var page *openapi.ListMessageResponse
		if err := s.read.Page(ctx, func(ctx context.Context) (err error) {
			page, err = (&call{ctx: ctx, client: s.client}).page(&openapi.ListMessageParams{PageSize: new(pageSize)}, position)
			return err
		}); err != nil {
			return pages, false, err
		}
		pages++
		past, err := s.take(page.Messages, since)
		switch {
		case err != nil:
			return pages, false, err
		case value(page.NextPageUri) == "":
			return pages, true, nil
		case past && (!toTheEnd || s.queuedAhead):
			return pages, false, nil
		}
		if position, err = nextPosition(*page.NextPageUri, position); err != nil {
			return pages, false, err
		}
	}
}

// nextPosition takes only the position from a page's link, so that credentials never follow the link elsewhere.
func nextPosition(link string, position url.Values) (url.Values, error) {
	next, err := url.Parse(link)
	if err != nil || next.Query().Get("PageToken") == "" || next.Query().Get("PageToken") == position.Get("PageToken") {
		return nil, unreadable()
	}
	return next.Query(), nil
}

// take visits a page's messages, and reports whether the page shows that the list has passed that time.
func (s *logScan) take(rows []openapi.ApiV2010Message, since time.Time) (past bool, err error) {
	var anySent, anyRecent bool
	for i := range rows {
		entry := &rows[i]
		sentAt, err := dateSent(entry)
		if err != nil {
			return false, err
		}
		if !sentAt.IsZero() {
			anySent, anyRecent = true, anyRecent || !sentAt.Before(since)
			s.queuedAhead = s.metQueued
			if s.newestSent.IsZero() && !s.again {
				s.newestSent = sentAt
			}
		}
		if inbound(entry) {
			continue
		}
		message, err := logged(entry)
		if err != nil {
			return false, err
		}
		anyRecent = anyRecent || !message.CreatedAt.Before(since)
		s.metQueued = s.metQueued || sentAt.IsZero() && message.Receipt.State == notice.Accepted
		if !message.CreatedAt.Before(s.read.Since) && s.isNew(message.Receipt.MessageID, sentAt) {
			if err := s.visit(message); err != nil {
				return false, err
			}
		}
	}
	return anySent && !anyRecent, nil
}

func (s *logScan) isNew(messageID string, sentAt time.Time) bool {
	if s.visited[messageID] {
		return false
	}
	if !sentAt.IsZero() && sentAt.Before(s.newestSent) {
		return !s.again
	}
	s.visited[messageID] = true
	return true
}

// dateSent is zero for a message that has not left the queue.
func dateSent(message *openapi.ApiV2010Message) (time.Time, error) {
	if value(message.DateSent) == "" {
		return time.Time{}, nil
	}
	sentAt, err := time.Parse(dateLayout, *message.DateSent)
	if err != nil {
		return time.Time{}, unreadable()
	}
	return sentAt, nil
}
