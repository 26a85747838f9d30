package adapter

import (
	"fmt"
	"strings"

	"github.com/sendonce/sendonce/gateway"
)

// ErrNoRecipient answers a lookup that needs the recipient's number and lacks it.
// Without that filter, a provider would list everyone's messages.
var ErrNoRecipient = Inconclusive("the recipient is no longer known")

// Inconclusive is the error of a lookup that cannot tell, for that reason.
func Inconclusive(why string) error { return fmt.Errorf("%w: %s", gateway.ErrInconclusive, why) }

// ReadFailure adapts a refusal to a read. What is wrong with a read says nothing
// of any message, so it neither rejects one nor voids its key.
func ReadFailure(refusal *gateway.Error) *gateway.Error {
	failure := &gateway.Error{Class: gateway.Unknown, Detail: refusal.Detail, RetryAfter: refusal.RetryAfter, Code: refusal.Code}
	if refusal.Class == gateway.Held {
		failure.Class, failure.Fault = gateway.Held, refusal.Fault
	}
	return failure
}

// RewrittenPrefixes are the calling codes of Mexico, Argentina and Brazil, whose mobile numbers have two forms.
func RewrittenPrefixes() []string { return []string{"+52", "+54", "+55"} }

// ReplyText makes a stranger's text fit to store.
func ReplyText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}
