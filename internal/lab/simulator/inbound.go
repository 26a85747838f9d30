package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Inbound is a text that a phone sends to the account.
type Inbound struct {
	// From is the phone's number.
	From, Body string
	// Protocol, To and Service say who is written to. By default it is whoever last texted this phone,
	// else whoever last texted any phone, else From on Twilio.
	Protocol    Protocol
	To, Service string
	// OptOutType is STOP, START or HELP, as from a messaging service with Advanced Opt-Out on.
	OptOutType string
	// At is when the gateway received it. The default is now.
	At time.Time
	// ListAfter keeps it out of lists for this long.
	ListAfter time.Duration
	// Lost sends no webhook, and Repeats sends it this many more times.
	Lost    bool
	Repeats int
}

// ErrNoWebhook means that the simulator knows no URL for Twilio's inbound webhook, or that the reply came through Bird.
var ErrNoWebhook = errors.New("simulator: this reply has no webhook")

// SetInboundURL says where Twilio posts replies, as a shop does in Twilio's console.
// Until then they go to /twilio/inbound beside the latest post's /twilio/status, if it named one.
func (s *Simulator) SetInboundURL(address string) {
	s.update(func() { s.switches.inboundURL = address })
}

// CheckInboundURL reports why the simulator would never post to that address.
func CheckInboundURL(address string) error {
	if parsed, err := url.Parse(address); err != nil || !isWebURL(address) || !isLoopback(parsed) {
		return errors.New("it must be a URL on this machine, such as http://127.0.0.1:8080/twilio/inbound")
	}
	return nil
}

// Reply logs a phone's text, obeys a keyword in it as the gateway would, and posts Twilio's webhook if there is a URL for it.
// It returns the logged message, with an error if a webhook was not answered with success.
func (s *Simulator) Reply(in Inbound) (Message, error) {
	message := s.receive(in)
	if in.Lost {
		return message, nil
	}
	for range 1 + in.Repeats {
		status, err := s.Webhook(message.ID)
		switch {
		case errors.Is(err, ErrNoWebhook):
		case err != nil:
			return message, err
		case status/100 != 2:
			return message, fmt.Errorf("simulator: the inbound webhook was answered with HTTP %d", status)
		}
	}
	return message, nil
}

func (s *Simulator) receive(in Inbound) (message Message) {
	s.update(func() {
		last := s.lastSenderLocked(in)
		if in.To == "" || in.To == last.From {
			in.Service = cmp.Or(in.Service, last.MessagingServiceSID)
		}
		message = asInjected(Message{
			Protocol: cmp.Or(in.Protocol, last.Protocol), Direction: inbound, Status: "received", CreatedAt: in.At,
			From: in.From, To: cmp.Or(in.To, last.From, From), MessagingServiceSID: in.Service, Body: in.Body, OptOutType: in.OptOutType,
		})
		rec := s.appendLocked(message)
		s.replies[handset(in.From)] = append(s.replies[handset(in.From)], rec)
		if lag := cmp.Or(in.ListAfter, s.weather.listLag); lag > 0 {
			rec.unlisted = true
			s.afterLocked(lag, func() { rec.unlisted = false })
		}
		s.obeyKeywordLocked(message)
	})
	return message
}

// lastSenderLocked returns the message that a reply most likely answers, or the zero Message.
func (s *Simulator) lastSenderLocked(in Inbound) Message {
	for _, records := range [][]*record{s.byPhone[handset(in.From)], s.log} {
		for _, rec := range slices.Backward(records) {
			if !rec.Injected && cmp.Or(in.Protocol, rec.Protocol) == rec.Protocol && cmp.Or(in.To, rec.From) == rec.From {
				return rec.Message
			}
		}
	}
	return Message{}
}

// Webhook posts the signed inbound webhook of a logged reply once, and returns the HTTP status of the answer.
func (s *Simulator) Webhook(messageID string) (int, error) {
	var message Message
	s.mu.Lock()
	if rec := s.byID[messageID]; rec != nil {
		message = rec.Message
	}
	address := s.switches.inboundURL
	if base, _, found := strings.Cut(s.lastCallbackURL, "/twilio/status"); found && address == "" {
		address = base + "/twilio/inbound"
	}
	s.mu.Unlock()
	switch {
	case message.Direction != inbound:
		return 0, fmt.Errorf("simulator: no reply %q", messageID)
	case message.Protocol != Twilio || address == "":
		return 0, ErrNoWebhook
	}
	form := url.Values{
		"AccountSid": {s.opts.AccountSID}, "ApiVersion": {twilioVersion},
		"MessageSid": {message.ID}, "SmsMessageSid": {message.ID}, "SmsSid": {message.ID}, "SmsStatus": {message.Status},
		"From": {onChannelOf(message.To, message.From)}, "To": {message.To}, "Body": {message.Body},
		"NumMedia": {"0"}, "NumSegments": {strconv.Itoa(segments(message.Body))},
	}
	if message.MessagingServiceSID != "" {
		form.Set("MessagingServiceSid", message.MessagingServiceSID)
	}
	if message.OptOutType != "" {
		form.Set("OptOutType", message.OptOutType)
	}
	return s.postSigned(address, form)
}

// Replies returns what the phone has sent, oldest first.
func (s *Simulator) Replies(phone string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return copyMessages(s.replies[handset(phone)])
}
