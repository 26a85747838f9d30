package worker

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// maxMailPoll is the longest that a mail goes on waiting once a pause has ended, or its brand's breaker has closed.
const maxMailPoll = 30 * time.Second

// mailPoll is when such a mail asks again: the longer it has waited, the less often.
// The brands share one queue, so it must not keep its worker.
func mailPoll(e *lifecycle.Entry) time.Duration {
	return min(pausePoll+e.Now.Sub(e.ReadyAt)/10, maxMailPoll)
}

// screenMail is screen for a mail. It returns one that is due for an attempt, or else River's answer.
func (s *sender) screenMail(ctx context.Context, job *river.Job[args]) (*lifecycle.Entry, error) {
	if job.Args.NoticeID == "" {
		return nil, errNoNoticeID
	}
	var wait time.Duration
	entry, err := s.ledger.Change(ctx, job.Args.NoticeID, func(e *lifecycle.Entry) error {
		wait = s.applyMailRules(e)
		return nil
	})
	switch {
	case err != nil:
		err = s.unread(ctx, job, err)
	case entry.State.Closed() || entry.State == notice.Unconfirmed:
		err = ended(ctx, entry)
	case !entry.ByEmail():
		err = s.move(ctx, job, ledger.PendingQueueOf(entry), 0, "It is a text, and goes to that queue.")
	case entry.State == notice.Sending:
		err = snooze(ctx, lifecycle.MailRenewal, "sending: another job's attempt is in flight.")
	case entry.Reason == notice.WaitUnconfigured:
		err = s.passOn(ctx, job, entry, ledger.MailQueue)
	case wait > 0:
		err = snooze(ctx, wait, "pending: it waits ("+string(entry.Reason)+").")
	case entry.Paused:
		err = snooze(ctx, mailPoll(entry), "pending: sending is paused.")
	default:
		return entry, nil
	}
	return nil, err
}

// applyMailRules stops a mail that may not go, and words one that may. It returns how long that one must wait for its send_after.
// Quiet hours, opt-outs and the list of countries are about phones, and do not apply.
func (s *sender) applyMailRules(e *lifecycle.Entry) time.Duration {
	if e.GiveUpOnMail(); !e.ByEmail() || e.State != notice.Pending {
		return 0
	}
	if detail, blocked := s.rules.BlockedMail(e.Email); blocked {
		e.Stop(notice.Blocked, detail, "")
	}
	if e.Expire(); e.State != notice.Pending {
		return 0
	}
	switch _, known := s.routes.Brands[e.Brand]; {
	case !known:
		e.Lack("the brand " + e.Brand + " is not in the settings")
	case s.mail == nil:
		e.Lack("it can only go by email, and SENDONCE_SMTP_URL is not set")
	case !s.mail.client.HasSender(e.Brand):
		e.Lack("the brand " + e.Brand + " has no email_from, and SENDONCE_EMAIL_FROM is not set")
	case !s.wordMail(e):
	case e.SendAfter.After(e.Clock()):
		e.Wait(notice.WaitSendAfter, e.SendAfter)
		return max(e.SendAfter.Sub(e.Clock()), time.Millisecond)
	default:
		e.Supplied()
	}
	return 0
}

// wordMail gives a mail its subject and body, once, or has it wait for its template. It reports whether the mail may go on.
func (s *sender) wordMail(e *lifecycle.Entry) bool {
	if !e.MailUnworded() {
		return true
	}
	var mail lifecycle.Mail
	if e.Template != "" {
		var err error
		if mail.Subject, mail.Body, err = s.templates.Mail(wordingOf(e)); err != nil {
			e.Lack(err.Error())
			return false
		}
	}
	if mail.Body == "" && !s.render(e) {
		return false
	}
	e.WordMail(mail)
	return true
}
