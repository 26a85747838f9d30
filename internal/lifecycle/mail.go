package lifecycle

import (
	"cmp"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// MailContract is what a mail's attempt begins with. SMTP has no key and no account that we store.
func MailContract() gateway.Contract { return gateway.Contract{Name: MailGateway} }

// gatewaySources are the sources that come from an SMS gateway, so their receipts cannot be a mail's.
var gatewaySources = []Source{FromReply, FromCallback, FromLookup, FromPoll, FromAudit}

// Mail is the wording of a notice that goes by email. It is empty until the mail has been worded.
type Mail struct {
	Subject string
	// Body is empty where the mail carries the notice's text.
	Body string
	// HTML is empty where the mail is plain text alone.
	HTML string
}

// MailUnworded reports whether the notice goes by email and still needs its subject.
func (e *Entry) MailUnworded() bool {
	return e.Traits().HasSubject && e.State == notice.Pending && e.Mail.Subject == ""
}

// WordMail is Render for a mail. An empty body stands for the notice's text, and an empty subject for the body's opening words.
func (e *Entry) WordMail(mail Mail) {
	mail.Subject = cmp.Or(mail.Subject, SubjectOf(cmp.Or(mail.Body, e.Text)))
	if e.MailUnworded() || e.Traits().HasSubject && e.MayReword() && mail != e.Mail {
		e.Mail, e.Unsaved.Rendered = mail, true
	}
}

// Words returns what the customer reads.
func (e *Entry) Words() string { return cmp.Or(e.Mail.Body, e.Text) }

// AcceptMail takes the mail server's last reply. The history quotes that reply, because it identifies the mail in the provider's log.
func (e *Entry) AcceptMail(receipt gateway.Receipt) error {
	source := FromMail
	if receipt.Detail != "" {
		source += Source(` "` + receipt.Detail + `"`)
	}
	return e.Adopt(Evidence{Receipt: receipt, Source: source})
}

// GiveUpOnMail leaves in doubt for good a mail whose attempt has stopped showing signs of life.
func (e *Entry) GiveUpOnMail() {
	if e.ByEmail() {
		e.giveUp("its attempt's outcome was never recorded")
	}
}

// deservesMail reports whether the text is sure not to have reached a customer who has an address.
func (e *Entry) deservesMail() bool {
	failed := e.State == notice.Undelivered || e.BlockedByCountry() ||
		e.State == notice.NotSent && (e.Reason == notice.Rejected || e.Reason == notice.OptedOut || e.Reason == notice.Absent)
	return failed && e.Email != "" && !e.ByEmail() && !e.StoppedInDoubt
}

// Mailed reports whether the customer has had a mail. No rule sends a second, even if a text to a corrected number then fails.
func (c *Chain) Mailed() bool {
	return slices.ContainsFunc(c.Notices, func(e *Entry) bool { return e.ByEmail() && e.MessageID != "" })
}

// followByMail gives the last notice a mail as its successor.
func (c *Chain) followByMail() {
	last, next := c.Last(), c.add()
	next.Channel = notice.Email
	last.note("", "No text can arrive, so it goes by email as "+next.ID+".")
}
