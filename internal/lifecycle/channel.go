package lifecycle

import (
	"strings"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Traits is how one channel differs from another. A rule asks for the trait that it depends on, and not for the channel's name.
type Traits struct {
	// HasLog is set if a lookup can find its messages. Without a log a doubt lasts for good, and no attempt follows one.
	HasLog bool
	// HasTwins is set if a lookup could take one notice's message for another's.
	HasTwins bool
	// HasReports is set if a message has a size, a price and a report of its delivery.
	HasReports bool
	// ToPhone is set if opt-outs, quiet hours and the list of countries apply.
	ToPhone bool
	// HasSubject is set if a message needs a subject.
	HasSubject bool

	// Route and Queue are the channel's only route and queue. They are empty where the notice's brand chooses.
	Route, Queue string
	// Renewal is how often a running attempt puts off its deadline, or zero if it never does. An attempt that may take minutes
	// renews a short deadline, because a long one would leave the notice shown as sending long after its process had died.
	Renewal time.Duration

	// Noun names a message, and Contact where it goes.
	Noun, Contact string
	// gateway names the only gateway that may post on this channel. It is empty where the notice's brand chooses.
	gateway string
	// neverArrived is the detail of a post that is found absent.
	neverArrived string
}

// The route and the gateway that a mail's attempt stores, and the queue on which its job waits.
const (
	MailRoute   = "email"
	MailGateway = "smtp"
	MailQueue   = "mail"
)

var (
	textTraits = Traits{
		HasLog: true, HasTwins: true, HasReports: true, ToPhone: true,
		Noun: "text", Contact: "number", neverArrived: "the request never became a message at the gateway",
	}
	mailTraits = Traits{
		HasSubject: true, Route: MailRoute, gateway: MailGateway, Queue: MailQueue, Renewal: 2 * time.Second,
		Noun: "mail", Contact: "address", neverArrived: "the mail never reached the mail server",
	}
)

// TraitsOf returns a channel's traits.
func TraitsOf(channel notice.Channel) Traits {
	if channel == notice.Email {
		return mailTraits
	}
	return textTraits
}

// Traits returns those of the notice's channel.
func (e *Entry) Traits() Traits { return TraitsOf(e.Channel) }

// ByEmail reports whether the notice is a mail. Use it only for wording, and for the rules that make mail the last resort.
// Any other rule should ask Traits.
func (e *Entry) ByEmail() bool { return e.Channel == notice.Email }

// Destination is the number or the address that the notice goes to, in one spelling.
func (e *Entry) Destination() string {
	if e.Traits().ToPhone {
		return e.To
	}
	return strings.ToLower(e.Email)
}

// ChannelOf returns the channel by which a notice goes when it is offered.
func ChannelOf(offered notice.Notice) notice.Channel {
	if offered.To == "" && offered.Email != "" {
		return notice.Email
	}
	return notice.SMS
}

// lease is how long an attempt has until it must end or be renewed. The commit and the call each get
// one timeout, and a renewal may come late.
func (e *Entry) lease() time.Duration { return 2 * (e.Traits().Renewal + e.Timing.AttemptTimeout) }
