package worker

import (
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// applyRules leaves out quiet hours, opt-outs and the list of countries, which are about phones.
func (m *mails) applyRules(e *lifecycle.Entry) (time.Duration, []*routing.Route) {
	if e.GiveUpOnMail(); e.State != notice.Pending {
		return 0, nil
	}
	if detail, blocked := m.rules.BlockedMail(e.Email); blocked {
		e.Stop(notice.Blocked, detail, "")
	}
	if e.Expire(); e.State != notice.Pending {
		return 0, nil
	}
	switch _, known := m.routes.Brands[e.Brand]; {
	case !known:
		e.Lack("the brand " + e.Brand + " is not in the settings")
	case m.client == nil:
		e.Lack("it can only go by email, and SENDONCE_SMTP_URL is not set")
	case !m.client.HasSender(e.Brand):
		e.Lack("the brand " + e.Brand + " has no email_from, and SENDONCE_EMAIL_FROM is not set")
	case !m.wordMail(e):
	case e.SendAfter.After(e.Clock()):
		e.Wait(notice.WaitSendAfter, e.SendAfter)
		return max(e.SendAfter.Sub(e.Clock()), time.Millisecond), nil
	default:
		e.Supplied()
		return 0, []*routing.Route{m.gate.via}
	}
	return 0, nil
}

// wordMail gives a mail its subject and body, or has it wait for its template. It reports whether the mail may go on.
func (m *mails) wordMail(e *lifecycle.Entry) bool {
	if !e.MailUnworded() && !e.MayReword() {
		return true
	}
	var mail lifecycle.Mail
	if e.Template != "" {
		made, err := m.templates.Mail(wordingOf(e))
		if err != nil {
			if e.MailUnworded() {
				e.Lack(err.Error())
			}
			return !e.MailUnworded()
		}
		mail = lifecycle.Mail(made)
	}
	if mail.Body == "" && !m.render(e) {
		return false
	}
	e.WordMail(mail)
	return true
}
