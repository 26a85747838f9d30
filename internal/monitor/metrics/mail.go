package metrics

import (
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

var (
	openMails        = describe("open_mails", "Notices that go by email and have no outcome, by state.", "state")
	dayMails         = describe("day_closed_mails", "Mails that the mail server took or refused in the last day, by their present state.", "state")
	recentMails      = describe("brand_recent_accepted_mails", "The brand's mails that the mail server took in the last 30 minutes.", "brand")
	heldMails        = describe("held_mails", "Pending mails that the mail server held back at their last attempt.")
	mailServerHeld   = describe("mail_server_held", "1 while a process holds all mail back.")
	mailStuck        = describe("mail_stuck_timestamp_seconds", "Since when mail has waited with none going out.")
	unconfirmedMails = describe("day_unconfirmed_mails", "Mails of the last day whose last reply was lost.")
)

func (g gauges) mail(status report.Status) {
	mail := status.Mail
	for state, count := range mail.Open {
		g.count(openMails, count, string(state))
	}
	for state, count := range mail.LastDay {
		g.count(dayMails, count, string(state))
	}
	for _, brand := range status.Brands {
		g.count(recentMails, brand.RecentMails, brand.Name)
	}
	g.count(heldMails, mail.Refused.Count+mail.Deferred.Count)
	g.flag(mailServerHeld, mail.Hold != nil)
	g.instant(mailStuck, alarm.MailStuckSince(mail))
	g.count(unconfirmedMails, mail.Unconfirmed.Count)
}
