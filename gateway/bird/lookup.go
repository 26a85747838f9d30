package bird

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

var errNotOurs = adapter.Inconclusive("Bird listed only messages with another tag, recipient or sender")

// Lookup implements gateway.Gateway. The tag names one notice, so it has no use
// for the query's times, TwinAbsent or Owned.
func (c *Client) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	if query.MessageID != "" {
		return c.findByID(ctx, query)
	}
	tagged, err := c.page(ctx, byTag(keyTag(query.Key)))
	if err != nil {
		return gateway.Receipt{}, err
	}
	if len(tagged.Data) == 0 && tagged.NextCursor == "" {
		return gateway.Receipt{}, gateway.ErrNotFound
	}
	for _, message := range tagged.Data {
		if message.answers(query) {
			return message.logged().Receipt, nil
		}
	}
	return gateway.Receipt{}, errNotOurs
}

// answers reports whether the record is the query's message. The tag is not enough, because another installation on this workspace
// may use the same notice id. The sender alone does not rule a message out: with our tag and our text, it is ours.
func (r record) answers(query gateway.Query) bool {
	return slices.Contains(r.Tags, keyTag(query.Key)) && slices.Contains(forms(query.To), r.To) &&
		(!query.Excludes(gateway.Sender{From: r.From}) || r.Text == query.Text)
}

// findByID looks in the recipient's list. A message that sendonce tagged must be
// listed under its tag too, because that is the list on which a lookup relies.
func (c *Client) findByID(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	if query.To == "" {
		return gateway.Receipt{}, adapter.ErrNoRecipient
	}
	var filters []url.Values
	for _, to := range forms(query.To) {
		filters = append(filters, url.Values{"to": {to}, "limit": {strconv.Itoa(pageSize)}})
	}
	message, err := c.find(ctx, query.MessageID, filters...)
	if ours := slices.IndexFunc(message.Tags, func(t tag) bool { return t.Name == tagName }); ours >= 0 {
		message, err = c.find(ctx, query.MessageID, byTag(message.Tags[ours]))
	}
	if err != nil {
		return gateway.Receipt{}, err
	}
	return message.logged().Receipt, nil
}

// find returns the message from the first of the lists that holds it.
func (c *Client) find(ctx context.Context, messageID string, filters ...url.Values) (record, error) {
	for _, filter := range filters {
		for message, err := range c.list(ctx, filter) {
			if err != nil || message.ID == messageID {
				return message, err
			}
		}
	}
	return record{}, gateway.ErrNotFound
}

func byTag(t tag) url.Values {
	return url.Values{"tag": {t.Name + ":" + t.Value}, "limit": {strconv.Itoa(pageSize)}}
}

// forms allows for the canonical form in which Bird stores a number. The Contract
// states no such prefixes, because a lookup by tag cannot miss a rewritten number.
func forms(to string) []string {
	return gateway.Contract{RewrittenPrefixes: adapter.RewrittenPrefixes()}.Forms(to)
}
