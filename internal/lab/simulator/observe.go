package simulator

import (
	"maps"
	"net/url"
	"slices"
	"time"
)

// Operation is what a request asked for.
type Operation string

const (
	Create    Operation = "create"
	List      Operation = "list"
	Fetch     Operation = "fetch"
	Workspace Operation = "workspace"
)

// Request is a call that reached the gateway.
type Request struct {
	Protocol  Protocol
	Operation Operation
	ArrivedAt time.Time
	// To is a post's recipient or a list's filter.
	To string
	// MessageID is the message that a post created or a fetch asked for.
	MessageID string
	// Query is a read's query string.
	Query url.Values

	// The rest describe posts only.

	// Number counts the posts to this phone, from 1.
	Number int
	Body   string
	// Key is the Idempotency-Key header, which Twilio ignores.
	Key string
	// Fault is the name of the fault that the post met.
	Fault string
	// Replayed is set if Bird answered with the key's stored answer.
	Replayed bool
	// Aborted is set if the client left before the reply, at AbortedAt.
	Aborted   bool
	AbortedAt time.Time
	// Done is set once the post can no longer create anything or reply.
	Done bool
}

// Texts returns every message that a post created for the phone, oldest first. Both forms of a
// number are one phone, and it keeps what is deleted from the log.
func (s *Simulator) Texts(phone string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(copyMessages(s.byPhone[handset(phone)]), func(m Message) bool { return m.Injected })
}

// Received returns those of Texts that left the gateway and did not fail.
func (s *Simulator) Received(phone string) []Message {
	return slices.DeleteFunc(s.Texts(phone), func(m Message) bool { return m.Status != "sent" && m.Status != "delivered" })
}

// Messages returns the whole log, oldest first, including injected messages.
func (s *Simulator) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return copyMessages(s.log)
}

// MessageCount is len(Messages()) without the copy, for waiting on a long run.
func (s *Simulator) MessageCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.log)
}

func copyMessages(records []*record) []Message {
	messages := make([]Message, len(records))
	for i, rec := range records {
		messages[i] = rec.Message
	}
	return messages
}

// Posts returns every post for the phone in order of arrival, including those
// that were refused or are still held.
func (s *Simulator) Posts(phone string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	posts := make([]Request, len(s.posts[phone]))
	for i, post := range s.posts[phone] {
		posts[i] = *post
	}
	return posts
}

// PostCount returns how many posts have arrived for all phones.
func (s *Simulator) PostCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.postCount
}

// Reads returns how many list and fetch requests have arrived.
func (s *Simulator) Reads() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reads
}

// FaultCounts returns how often each named Fault and ReadFault has fired.
func (s *Simulator) FaultCounts() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}
