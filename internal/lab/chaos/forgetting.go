package chaos

import (
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// This file holds what the judge knows of rollbacks.

// Span is a stretch of time.
type Span struct{ From, Until time.Time }

func (s Span) holds(t time.Time) bool { return !t.Before(s.From) && !t.After(s.Until) }

// Rollback spans the time of which Postgres may have forgotten the commits.
type Rollback struct {
	Span
	// Signed is set if it showed as one by the end of its catch-up, by a new timeline or an adoption.
	Signed bool
	// Stragglers is until when what was posted before it may still have arrived.
	Stragglers time.Time
}

// Remains counts what the promises do not cover after a rollback. None of it fails the run.
type Remains struct {
	// MailedAgain counts the customers who got a second mail: theirs had no occurred_at, or nothing showed the rollback.
	MailedAgain int
	// MailsDenied counts such mails that ended not_sent the second time.
	MailsDenied int
	// TextedAfterMail counts the customers whose text had failed and whose mail had gone, both forgotten, and whose text then arrived.
	TextedAfterMail int
	// BeforeRepeat counts the texts that went while an opt-out made by hand, or a withdrawal, was forgotten.
	BeforeRepeat int
	// PastLimit counts the texts that passed a limit because earlier ones were forgotten.
	PastLimit int
	// MailsHeldBack counts the mails that never went, as they might have gone already.
	MailsHeldBack int
}

func (r Remains) String() string {
	return fmt.Sprintf("%d mailed again, %d forgotten mails called not sent, %d texted after a forgotten mail, %d texted before an opt-out by hand or a withdrawal was repeated, %d texts past a limit, %d mails held back",
		r.MailedAgain, r.MailsDenied, r.TextedAfterMail, r.BeforeRepeat, r.PastLimit, r.MailsHeldBack)
}

// excuse counts the forgotten mails that the customer was told again after, and that nothing could have known of. It returns how many others there are.
func (r *Remains) excuse(e Evidence, offer Offer, c recipient) (others int) {
	for i, mail := range c.forgottenMails {
		switch {
		case (c.mails > 0 || i+1 < len(c.forgottenMails)) && e.hidden(offer, mail):
			r.MailedAgain++
		case slices.ContainsFunc(c.texts, func(text simulator.Message) bool {
			return text.Status != "undelivered" && text.CreatedAt.After(e.rollbackOf(mail.ReceivedAt).Until)
		}):
			r.TextedAfterMail++
		default:
			others++
		}
	}
	return others
}

// rollbackOf returns the first rollback that may have forgotten a message of that time, or nil.
func (e Evidence) rollbackOf(created time.Time) *Rollback {
	for i, rollback := range e.Rollbacks {
		if (Span{rollback.From, rollback.Stragglers}).holds(created) {
			return &e.Rollbacks[i]
		}
	}
	return nil
}

// hidden reports whether the mail was forgotten with nothing left to show that it may have gone.
func (e Evidence) hidden(offer Offer, mail mailbox.Mail) bool {
	rollback := e.rollbackOf(mail.ReceivedAt)
	return rollback != nil && (offer.OccurredAt == "" || !rollback.Signed)
}

// adopters names the notice that has each message.
func (e Evidence) adopters() map[string]string {
	adopters := map[string]string{}
	for id, answer := range e.Answers {
		adopters[answer.MessageID] = id
	}
	return adopters
}

// setForgottenMailsAside leaves a forgotten mail with its id only if that is still a mail's, and has had no other since.
func (e Evidence) setForgottenMailsAside(in inboxes) {
	for id, mails := range in.mails {
		original := lifecycle.OriginalID(id)
		_, offered := e.Answers[original]
		for offered && len(mails) > 0 && e.rollbackOf(mails[0].ReceivedAt) != nil && (len(mails) > 1 || e.Answers[id].Channel != notice.Email) {
			in.forgotten[original], mails = append(in.forgotten[original], mails[0]), mails[1:]
		}
		if in.mails[id] = mails; len(mails) == 0 {
			delete(in.mails, id)
		}
	}
}
