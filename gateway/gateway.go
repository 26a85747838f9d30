// Package gateway is the contract between sendonce and an SMS provider: what an
// adapter must do, how it classifies its errors, and what it may promise.
// The adapters live beneath it, and gatewaytest checks one against the contract.
package gateway

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Gateway is one account with one SMS provider. Its methods are safe for
// concurrent use and abort their requests when the context ends. Their errors
// hold no phone number, text or secret.
type Gateway interface {
	// Contract states what differs between providers.
	Contract() Contract

	// SendOnce makes at most one post, and is safe to repeat. The doubt is nil when no
	// earlier attempt may have created a message. Otherwise SendOnce posts only if
	// it honours keys and doubt.Repost is set, and else only looks for the receipt.
	// If a timeout can hide an answer that the key does not cover, it looks before it posts again.
	// A failure is an *Error; to look and not find is of class Unknown.
	SendOnce(ctx context.Context, message Message, doubt *Doubt) (Receipt, error)

	// ShouldRetry reports whether an error from SendOnce is worth another attempt.
	ShouldRetry(err error) bool

	// Lookup searches the provider's log for the message. It returns ErrNotFound only
	// when the search was complete and empty, an error wrapping ErrInconclusive when
	// the log was read but cannot tell, and an *Error when it could not be read.
	Lookup(ctx context.Context, query Query) (Receipt, error)

	// Fetch reads one message by its id. It returns ErrNotFound if there is none.
	Fetch(ctx context.Context, messageID string) (Logged, error)

	// Log calls visit for each outbound message created since that time, in any
	// order and in bounded memory. It stops at visit's first error and returns it.
	// If the provider keeps no log, Log and Lookup return an error that wraps errors.ErrUnsupported.
	Log(ctx context.Context, since time.Time, visit func(Logged) error) error

	// Probe makes one harmless read with the account's credentials. It returns
	// the provider's clock, or the zero time if the provider did not state it.
	Probe(ctx context.Context) (time.Time, error)
}

// CallbackReader is a Gateway whose provider posts signed status callbacks.
type CallbackReader interface {
	// CallbackPath is the route to which the provider posts.
	CallbackPath() string
	// ReadCallback checks the signature, failing with ErrBadSignature, and returns
	// the key of the message with its receipt. Any other error is a malformed callback.
	// Several routes may share a path. Each is asked in turn, so it should fail with ErrOtherAccount where it can tell.
	ReadCallback(request *http.Request) (key string, receipt Receipt, err error)
}

// Identifier is a Gateway that must ask its provider for Contract.Workspace.
type Identifier interface {
	// Identify learns the workspace, which Contract then states. It is cheap to call often: it makes no
	// request once the workspace is known, and may repeat a refusal without asking again. After an
	// error the gateway works as before, and Contract.Workspace stays empty.
	Identify(ctx context.Context) error
}

// RecentLister is a Gateway that can cheaply name some of its account's newest messages, whoever sent them.
// Its Lookup must honour Query.MessageID, so that any of them can serve as a control.
type RecentLister interface {
	// Recent returns outbound messages created at or after since, newest first. It reads
	// a page or two of the log, so it can miss some: an empty result proves nothing.
	Recent(ctx context.Context, since time.Time) ([]Logged, error)
}

// Message is one text to post.
type Message struct {
	// Key is the same on every attempt; see Key.
	Key  string
	To   string
	Text string
	// ValidFor is how long the provider may keep the message in its own queue.
	// Zero leaves that to the provider.
	ValidFor time.Duration
}

// Doubt tells SendOnce that an earlier attempt may have created the message.
type Doubt struct {
	// Query finds that message.
	Query Query
	// Repost permits a gateway that honours keys to post again with the same key.
	Repost bool
}

// Query describes a message that may exist.
type Query struct {
	Key  string
	To   string
	Text string
	// FirstPost and LastPost span the posts that may have created it.
	FirstPost time.Time
	LastPost  time.Time
	// TwinAbsent makes a match by fingerprint inconclusive. It is for a caller that has closed a notice
	// with this recipient and fingerprint as absent, and does not use Receipt.MatchedAt to tell the two apart.
	TwinAbsent bool
	// Owned returns those of the message ids that belong to other notices.
	// A lookup by fingerprint calls it after it has listed the messages.
	Owned func(ctx context.Context, messageIDs []string) ([]string, error)
	// Sender made the posts. It is zero if that is not known.
	Sender Sender
	// OtherSenders may have made them instead, where the database has forgotten which did.
	OtherSenders []Sender
	// MessageID is set for a message that is known to exist, to learn whether the log lists it. The lookup
	// then finds it by that id, whatever its sender, unless it is redacted. Key and Text are empty if it is not ours.
	MessageID string
}

// Excludes reports whether a message that the log shows as from logged cannot be the one in question.
func (q Query) Excludes(logged Sender) bool {
	return q.Sender.Excludes(logged) && !slices.ContainsFunc(q.OtherSenders, func(other Sender) bool { return !other.Excludes(logged) })
}

// Receipt is evidence that a message exists.
type Receipt struct {
	MessageID string
	// State is notice.Accepted, notice.Delivered or notice.Undelivered.
	State notice.State
	// Detail says in plain words, with the provider's code, why it is undelivered.
	Detail string
	// OptedOut marks a message that is undelivered because the recipient replied STOP.
	OptedOut bool
	// To is that recipient, in a callback. With it the opt-out is kept even if the notice has been erased.
	To string
	// LookedUp is set when the message was found in the log, not named in an answer to our post.
	LookedUp bool
	// Code, such as "twilio:30003", and Fault go with Detail.
	Code  string
	Fault Fault
	// MatchedAt is when a message was created that a lookup matched by its text alone.
	// Such a match could be that of another notice with the same recipient and text.
	MatchedAt time.Time
	// Segments is the provider's count, or zero if it gave none.
	Segments int
	// Price is a decimal with no sign, such as "0.0075", and Currency an ISO 4217 code in capitals.
	// Both are empty until the provider has priced the message.
	Price    string
	Currency string
}

// Logged is a message as the provider's log shows it.
type Logged struct {
	Receipt Receipt
	// To is the number alone, with no prefix for the channel that carried the message.
	To        string
	CreatedAt time.Time
	// Redacted is set when the log hides what Matches would need.
	Redacted bool
	// Matches reports whether this could be the message with that key and text.
	Matches func(key, text string) bool
	Sender  Sender
	// Automatic is set for a message that no post made, such as the provider's own answer to a STOP.
	Automatic bool
}
