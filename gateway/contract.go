package gateway

import (
	"strings"
	"time"
)

// Contract is all that the worker and the reconciler know about a provider.
type Contract struct {
	// Name and Account are stored with each attempt. Only the same pair may look it
	// up or post it again. Account is not a secret, and survives a change of credentials
	// where the provider allows.
	Name    string
	Account string
	// KeyLifetime is how long the provider is sure to remember an idempotency key.
	// It is zero for a provider that honours none.
	KeyLifetime time.Duration
	// RewrittenPrefixes are the calling codes, such as "+52", whose numbers the provider
	// may log in another form. A lookup by number could miss those messages.
	RewrittenPrefixes []string
}

// KeyHolds reports whether a key first posted at firstPost may be posted again at
// now. The key must outlive the settle time, the longest that a post can take to land.
func (c Contract) KeyHolds(firstPost, now time.Time, settle time.Duration) bool {
	return c.KeyLifetime > 0 && now.Add(settle).Before(firstPost.Add(c.KeyLifetime))
}

// ControlPrefix is what the number of a control lookup must start with for the
// control to vouch for a lookup of to.
func (c Contract) ControlPrefix(to string) string {
	for _, prefix := range c.RewrittenPrefixes {
		if strings.HasPrefix(to, prefix) {
			return prefix
		}
	}
	return "+"
}
