package lookup

import (
	"context"
	"regexp"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// Sieve compares pages of a log with the ledger, for an audit and for a catch-up.
type Sieve struct {
	Ledger *ledger.Ledger
	Routes routing.Table
	// CanaryTo holds the shop's own numbers.
	CanaryTo []string
	// Numbers knows each form in which any of the gateways may log a number.
	Numbers gateway.Contract
}

// NewSieve returns the sieve for all of those routes' accounts.
func NewSieve(store *ledger.Ledger, routes routing.Table, canaryTo []string) Sieve {
	s := Sieve{Ledger: store, Routes: routes, CanaryTo: canaryTo}
	for _, route := range routes.Routes {
		s.Numbers.RewrittenPrefixes = append(s.Numbers.RewrittenPrefixes, route.Gateway.Contract().RewrittenPrefixes...)
	}
	return s
}

// Unowned is a message of which the ledger has no receipt.
type Unowned struct {
	gateway.Logged
	// Ours is false for another sender's.
	Ours bool
	// Notices are the texts to its phone, and Fitting those of them whose message it could be.
	Notices, Fitting []*lifecycle.Entry
}

// Sift returns the messages that no notice owns.
func (s Sieve) Sift(ctx context.Context, on *Account, page []gateway.Logged) ([]Unowned, error) {
	messages, err := s.WithoutOwned(ctx, page)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	byHandset, err := s.RecipientsOf(ctx, messages)
	if err != nil {
		return nil, err
	}
	unowned := make([]Unowned, len(messages))
	for i, message := range messages {
		notices := byHandset[s.Handset(message.To)]
		unowned[i] = Unowned{
			Logged: message, Notices: notices,
			// A message that carries a notice's key is ours, whatever its sender.
			Ours:    len(on.sendersOf(message.Sender)) > 0 || slices.ContainsFunc(notices, func(e *lifecycle.Entry) bool { return CarriesKey(message, e) }),
			Fitting: slices.DeleteFunc(slices.Clone(notices), func(e *lifecycle.Entry) bool { return !on.Fits(message, e) }),
		}
	}
	return unowned, nil
}

// ToCanary reports whether the message went to one of the shop's own numbers. It goes by the number, because a restore can lose a canary's row.
func (s Sieve) ToCanary(message gateway.Logged) bool {
	return slices.ContainsFunc(s.CanaryTo, func(to string) bool { return s.Handset(to) == s.Handset(message.To) })
}

// WithoutOwned leaves out the messages that a notice or a canary has.
func (s Sieve) WithoutOwned(ctx context.Context, messages []gateway.Logged) ([]gateway.Logged, error) {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.Receipt.MessageID
	}
	owners, err := Of(s.Ledger).Owners(ctx, ids)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(messages), func(m gateway.Logged) bool { return owners[m.Receipt.MessageID] != "" }), nil
}

// RecipientsOf reads, by handset, the texts to any form of the messages' numbers.
func (s Sieve) RecipientsOf(ctx context.Context, messages []gateway.Logged) (map[string][]*lifecycle.Entry, error) {
	var numbers []string
	for _, message := range messages {
		if handset := s.Handset(message.To); handset != "" {
			numbers = append(numbers, slices.Concat(s.Numbers.Forms(handset), s.Numbers.Forms(message.To))...)
		}
	}
	entries, err := Of(s.Ledger).ToRecipients(ctx, numbers)
	byHandset := map[string][]*lifecycle.Entry{}
	for _, entry := range entries {
		// A mail keeps the number and the text of the notice that it follows, but no gateway's message is its own.
		if handset := s.Handset(entry.To); entry.Traits().HasLog {
			byHandset[handset] = append(byHandset[handset], entry)
		}
	}
	return byHandset, err
}

var e164 = regexp.MustCompile(`^\+\d+$`)

// Handset is the same for each form in which the ledger or the gateway may hold a number. It is empty for a masked one.
func (s Sieve) Handset(number string) string {
	if !e164.MatchString(number) {
		return ""
	}
	// The ledger may hold a number that the doors would refuse today. It then stands as it is.
	if parsed, err := notice.ParsePhone(number, ""); err == nil {
		number = parsed
	}
	return slices.Min(s.Numbers.Forms(number))
}
