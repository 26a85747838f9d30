package simulator

import "strings"

const (
	rcsPrefix = "rcs:"
	// RCSSender is the sender that a messaging service picks while SetRCS is on.
	RCSSender = rcsPrefix + "simulator_agent"
)

// SetRCS makes each new post through a messaging service go by RCS, whatever its From, and the answers to it come back by RCS.
// The API and the webhooks then show the phone as rcs:+1…, and a list by the plain number leaves the message out,
// which is the worse of Twilio's possible behaviours.
func (s *Simulator) SetRCS(on bool) { s.update(func() { s.switches.rcs = on }) }

// pickSender returns the sender from which a messaging service sends a post that asked for that one, or for none.
func (s *Simulator) pickSender(asked string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.switches.rcs:
		return RCSSender
	case asked == "":
		return From
	}
	return asked
}

func isRCS(sender string) bool { return strings.HasPrefix(sender, rcsPrefix) }

// onChannelOf spells a phone as Twilio does in a message to or from that sender.
func onChannelOf(sender, phone string) string {
	if isRCS(sender) {
		return rcsPrefix + phone
	}
	return phone
}
