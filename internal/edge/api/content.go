package api

import (
	"errors"
	"slices"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// Content is what the settings hold for wording a notice and for mailing it.
type Content struct {
	Templates *templates.Set
	// Mailing holds the brands that have a mail server and an address to send from.
	Mailing []string
}

var errNoMail = &notice.FieldError{Field: "email", Problem: "cannot be used without to, because email is not set up; " +
	"set SENDONCE_SMTP_URL, and SENDONCE_EMAIL_FROM or the brand's email_from"}

// word renders a valid offer's template, so that the caller learns at once if a template, a value or email is missing.
// Such an offer is refused, unless it repeats a notice that is stored already.
func (c Content) word(offer intake.Offer) intake.Offer {
	if offer.Silent() {
		return offer
	}
	if offer.Notice.To == "" && !slices.Contains(c.Mailing, offer.Brand()) {
		if offer.LeavesOut("to") {
			return offer.OnlyAsRepeat(offer.WithoutMail())
		}
		return offer.OnlyAsRepeat(errNoMail)
	}
	if offer.Notice.Template == "" {
		return offer
	}
	text, mail, err := c.Templates.First(offer.Notice)
	if err != nil {
		refusal := &notice.FieldError{Field: "template", Problem: err.Error()}
		if lack, ok := errors.AsType[*templates.Lack](err); ok {
			refusal.Field = lack.Field
		}
		return offer.OnlyAsRepeat(refusal)
	}
	offer.Rendered = intake.Rendered{Text: text, Subject: mail.Subject, Body: mail.Body, HTML: mail.HTML}
	return offer
}
