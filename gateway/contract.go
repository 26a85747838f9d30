package gateway

import (
	"regexp"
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
	// Workspace names the account for good, where Account changes with the credentials.
	// It may be empty. Credentials with the same Workspace may look up each other's attempts,
	// but not post them again: nothing promises that they share idempotency keys.
	Workspace string
	// Sender is stored with each attempt, so that a lookup can skip other senders' messages.
	Sender Sender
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

// mobileDigits lists the countries where a mobile number is written both with and without an extra digit.
// Each pattern's groups are what comes before that digit, and what comes after.
var mobileDigits = []struct {
	digit   string
	pattern *regexp.Regexp
}{
	{"1", regexp.MustCompile(`^(\+52)1?(\d{10})$`)},
	{"9", regexp.MustCompile(`^(\+54)9?(\d{10})$`)},
	// This is wider than a customer's key, because a lookup that lists too little could text them twice.
	{"9", regexp.MustCompile(`^(\+55\d\d)9?(\d{8})$`)},
}

// Forms returns each form in which the provider may log the E.164 number to, starting with to itself.
func (c Contract) Forms(to string) []string {
	if c.ControlPrefix(to) == "+" {
		return []string{to}
	}
	return mobileForms(to)
}

func mobileForms(number string) []string {
	for _, country := range mobileDigits {
		if parts := country.pattern.FindStringSubmatch(number); parts != nil {
			other := parts[1] + parts[2]
			if other == number {
				other = parts[1] + country.digit + parts[2]
			}
			return []string{number, other}
		}
	}
	return []string{number}
}
