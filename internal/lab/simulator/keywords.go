package simulator

import (
	"cmp"
	"slices"
	"strings"
)

// A gateway obeys these only as the whole text, so "Stop please" and "OPT OUT" block nothing.
var (
	stopWords  = []string{"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
	startWords = []string{"START", "YES", "UNSTOP"}
)

// block is a gateway's own ban on texts from one number or messaging service to one phone.
type block struct {
	protocol      Protocol
	sender, phone string
}

func (s *Simulator) obeyKeywordLocked(reply Message) {
	word := strings.ToUpper(cmp.Or(reply.OptOutType, strings.TrimSpace(reply.Body)))
	for _, sender := range []string{reply.To, reply.MessagingServiceSID} {
		switch ban := (block{reply.Protocol, sender, handset(reply.From)}); {
		case sender == "":
		case slices.Contains(stopWords, word):
			s.blocks[ban] = true
		case slices.Contains(startWords, word):
			delete(s.blocks, ban)
		}
	}
}

// withBlockLocked adds to a post's fault what the gateway does if the phone has told the sender to stop.
// A messaging service takes the post, and fails the message afterwards.
func (s *Simulator) withBlockLocked(message Message, fault Fault) Fault {
	blocked := func(sender string) bool { return s.blocks[block{message.Protocol, sender, handset(message.To)}] }
	switch {
	case fault.refuses() || !blocked(message.From) && !blocked(message.MessagingServiceSID):
	case isRCS(message.From):
		fault.FinalStatus, fault.ErrorCode, fault.CallbackOrder = "failed", CodeChannelBlocked, nil
	case message.MessagingServiceSID != "":
		fault.FinalStatus, fault.ErrorCode, fault.CallbackOrder = "failed", CodeOptedOut, nil
	default:
		fault.Code, fault.BirdCode, fault.BirdName = CodeOptedOut, "E12077", "SMSRecipientSuppressed"
	}
	return fault
}
