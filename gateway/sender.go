package gateway

import (
	"slices"
	"strings"
	"unicode"
)

// Sender is who a message is from. Either part may be empty.
type Sender struct {
	// From is a phone number, a short code, a name, or an RCS sender, which starts with "rcs:".
	From string
	// Service is a pool of senders from which the provider picks, such as Twilio's messaging service.
	Service string
}

// Excludes reports whether a message that the log shows as from logged cannot have been posted by s.
// It compares only the parts that both name, because a provider fills in the one that a post left out.
func (s Sender) Excludes(logged Sender) bool {
	s = s.onChannelOf(logged)
	return s.Service != "" && logged.Service != "" && s.Service != logged.Service ||
		s.From != "" && logged.From != "" && !sameFrom(s.From, logged.From)
}

// Receives reports whether the reply may have been written to s. A number settles that, whatever service it is in.
// Failing that, only a service that differs shows that the reply is another sender's.
func (s Sender) Receives(reply Reply) bool {
	s = s.onChannelOf(reply.To)
	if s.From != "" && reply.To.From != "" && !strings.ContainsFunc(s.From, unicode.IsLetter) {
		return sameFrom(s.From, reply.To.From)
	}
	if s.Service != "" {
		s.From = ""
	}
	return !s.Excludes(reply.To)
}

// onChannelOf returns s without its From if s has a service and only one of the two senders is an RCS one.
// A service chooses between RCS and SMS by itself, so that From says nothing about the other.
func (s Sender) onChannelOf(other Sender) Sender {
	if s.Service != "" && s.isRCS() != other.isRCS() {
		s.From = ""
	}
	return s
}

func (s Sender) isRCS() bool { return strings.HasPrefix(s.From, "rcs:") }

// maxShortCode is the most digits that a short code has.
const maxShortCode = 6

// sameFrom allows for a number that was set without its country code, or is logged in its other form.
func sameFrom(set, logged string) bool {
	if strings.ContainsFunc(set+logged, unicode.IsLetter) {
		return strings.EqualFold(set, logged)
	}
	digits := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, set)
	if len(digits) <= maxShortCode {
		return strings.TrimPrefix(logged, "+") == digits
	}
	return slices.ContainsFunc(mobileForms(logged), func(form string) bool {
		return strings.HasSuffix(form, strings.TrimLeft(digits, "0"))
	})
}
