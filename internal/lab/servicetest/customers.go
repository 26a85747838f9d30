package servicetest

import (
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// Reply has the phone answer whoever last texted it through the first account. On Twilio it returns once the webhook has been answered.
func (s *Shop) Reply(phone, text string) simulator.Message {
	s.tb.Helper()
	message, err := s.Sim.Reply(simulator.Inbound{From: phone, Body: text})
	require.NoError(s.tb, err)
	return message
}

// SentTo returns the words of each text that the phone was sent through the first account.
func (s *Shop) SentTo(phone string) (texts []string) {
	for _, message := range s.Sim.Texts(phone) {
		texts = append(texts, message.Body)
	}
	return texts
}

// AddMailbox starts a mail server, and sends email to it from the next start on.
func (s *Shop) AddMailbox(options mailbox.Options) *mailbox.Mailbox {
	s.tb.Helper()
	s.mailbox = mailtest.Start(s.tb, options)
	s.Options.Env["SENDONCE_SMTP_URL"], s.Options.Env["SENDONCE_EMAIL_FROM"] = s.mailbox.URL(), mailbox.From
	return s.mailbox
}

// setInboundURL does what a shop that has a public URL does in Twilio's console.
func (s *Shop) setInboundURL(sim *simulator.Simulator) {
	if public := s.Options.Env["SENDONCE_PUBLIC_URL"]; public != "" {
		sim.SetInboundURL(public + "/twilio/inbound")
	}
}
