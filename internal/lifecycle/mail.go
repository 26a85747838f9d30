package lifecycle

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// A mail's attempt stores these as its route and its gateway.
const (
	MailRoute   = "email"
	MailGateway = "smtp"
)

// Mail is the wording of a notice that goes by email. It is empty until the mail has been worded.
type Mail struct {
	Subject string
	// Body is empty where the mail carries the notice's text.
	Body string
}

// MailTimeout bounds the wait for the reply to a mail's final dot. It is long, because a mail that is given up on stays in doubt for good.
func (t Timing) MailTimeout() time.Duration { return 30 * t.AttemptTimeout }

// MailUnworded reports whether the notice goes by email and still needs its subject.
func (e *Entry) MailUnworded() bool {
	return e.ByEmail && e.State == notice.Pending && e.Mail.Subject == ""
}

// WordMail is Render for a mail. An empty subject names the order, and an empty body stands for the notice's text.
func (e *Entry) WordMail(mail Mail) {
	if !e.MailUnworded() {
		return
	}
	subject := "Your order has shipped"
	if e.Order != "" {
		subject = "Your order " + e.Order + " has shipped"
	}
	e.Mail, e.Unsaved.Rendered = Mail{Subject: cmp.Or(mail.Subject, subject), Body: mail.Body}, true
}

// Words returns what the customer reads.
func (e *Entry) Words() string { return cmp.Or(e.Mail.Body, e.Text) }

// BeginMail starts a mail's attempt. SMTP has no lookup, so a mail in doubt never gets another.
func (e *Entry) BeginMail(jobID int64) (Attempt, error) {
	if !e.ByEmail || e.State != notice.Pending || e.MailUnworded() {
		return Attempt{}, Refusal("no attempt may begin")
	}
	e.Route, e.Posts = MailRoute, Posts{Attempts: e.Attempts, Gateway: MailGateway}
	attempt := Attempt{ID: newAttemptID(), Posts: true}
	e.start(attempt, jobID, e.Timing.AttemptTimeout+e.Timing.MailTimeout())
	return attempt, nil
}

// FailMail is Fail for a mail.
func (e *Entry) FailMail(attempt Attempt, failure *gateway.Error) { e.Fail(attempt, failure, false) }

// LeaveMailInDoubt ends the reconciler's interest in a mail that the first release handed to it.
func (e *Entry) LeaveMailInDoubt() {
	if e.ByEmail && e.State == notice.Unconfirmed {
		e.handToReconciler(e.Reason, e.Cause)
	}
}

// deservesMail reports whether the text is sure not to have reached a customer who has an address.
func (e *Entry) deservesMail() bool {
	failed := e.State == notice.Undelivered ||
		e.State == notice.NotSent && (e.Reason == notice.Rejected || e.Reason == notice.OptedOut || e.Reason == notice.Absent)
	return failed && e.Email != "" && !e.ByEmail && !e.StoppedInDoubt
}

// ReviewClosure has the rules make the successor that the first release left undone when it closed the notice.
func (e *Entry) ReviewClosure() {
	if e.State == notice.NotSent && e.Absence != Proved {
		e.DueAt, e.Unsaved.Any, e.Unsaved.Reviewed = time.Time{}, true, true
	}
}
