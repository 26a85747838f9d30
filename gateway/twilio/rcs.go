package twilio

import (
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
)

// rcsPrefix marks both ends of a message that went by RCS. A messaging service that holds
// an RCS sender tries that channel first, with no change to our request.
const rcsPrefix = "rcs:"

// plainNumber is the phone's number without its channel, as it is the same phone on either.
func plainNumber(address string) string { return strings.TrimPrefix(address, rcsPrefix) }

// usesRCS reports whether the sender's messages may go by RCS. It is true for a sender that is not known.
func usesRCS(sender gateway.Sender) bool {
	return sender.Service != "" || sender.From == "" || strings.HasPrefix(sender.From, rcsPrefix)
}

// addresses returns each spelling under which the log may list the query's message.
// Twilio does not say whether a list by the plain number has what went by RCS.
func (c *Client) addresses(query gateway.Query) []string {
	forms := c.Contract().Forms(query.To)
	if !usesRCS(query.Sender) && !slices.ContainsFunc(query.OtherSenders, usesRCS) {
		return forms
	}
	for _, form := range forms {
		forms = append(forms, rcsPrefix+form)
	}
	return forms
}
