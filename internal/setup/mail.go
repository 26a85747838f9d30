package setup

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/mail"
)

// fallbackMailTimeout is the setting's default, for a program that fills in a Config by hand.
const fallbackMailTimeout = 2 * time.Minute

// NewMail returns the client of the settings' mail server, or nil if they name none.
func NewMail(settings config.Config) (*mail.Client, error) {
	if settings.SMTPURL == "" {
		return nil, nil
	}
	replyTo := map[string]string{lifecycle.Default: settings.EmailReplyTo}
	for _, brand := range settings.Brands {
		replyTo[brand.Name] = cmp.Or(brand.EmailReplyTo, settings.EmailReplyTo)
	}
	return mail.New(mail.Config{URL: settings.SMTPURL, Timeout: MailTimeout(settings), From: mailSenders(settings), ReplyTo: replyTo})
}

// MailTimeout is zero where email is not set up.
func MailTimeout(settings config.Config) time.Duration {
	if settings.SMTPURL == "" {
		return 0
	}
	return cmp.Or(settings.SMTPTimeout, fallbackMailTimeout)
}

// mailSenders holds the address of each brand that can mail.
func mailSenders(settings config.Config) map[string]string {
	senders := map[string]string{}
	for _, brand := range append([]config.Brand{{Name: lifecycle.Default}}, settings.Brands...) {
		if from := cmp.Or(brand.EmailFrom, settings.EmailFrom); from != "" && settings.SMTPURL != "" {
			senders[brand.Name] = from
		}
	}
	return senders
}
