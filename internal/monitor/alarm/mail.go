package alarm

import (
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// MailStuckSince is since when mail has waited with none going out, or nil if it flows.
// A few mails that a working server puts off, as for a full mailbox, do not count, because nobody can mend that.
func MailStuckSince(mail report.MailStatus) *time.Time {
	waits := []report.MailWait{mail.Untried}
	if mail.Hold != nil || mail.Deferred.Count >= MinimumSample {
		waits = append(waits, mail.Deferred)
	}
	var since *time.Time
	for _, wait := range waits {
		if wait.Count > 0 && (since == nil || wait.Since.Before(*since)) {
			since = &wait.Since
		}
	}
	if since != nil && mail.LastProgress != nil && mail.LastProgress.After(*since) {
		since = mail.LastProgress
	}
	// One brand's sender can be refused while the others' mail flows.
	if mail.Refused.Count > 0 && (since == nil || mail.Refused.Since.Before(*since)) {
		since = &mail.Refused.Since
	}
	return since
}

func (j *judge) mail() {
	held := mailHeld(j.Mail)
	if stuck := age(j.Now, MailStuckSince(j.Mail)); stuck >= StallLimit && !j.Home.Quiet() && (held != "" || !j.mailAwaitsALimit()) {
		cause, next := j.whyMailStalled(held)
		j.raise(MailStalled, next, fmt.Sprintf("Mail has been stuck for %s, with %s waiting. Those customers have no other way to be told. %s",
			span(stuck), count(j.Mail.Due(), "mail"), cause), Selection{State: notice.Pending, Narrow: readback.Narrow{Channel: notice.Email, Due: true}})
	} else if held != "" {
		j.raise(MailHeld, "sendonce doctor", held+" Mails wait safely, and are tried again. Texts go on.", heldOn(notice.Email, j.Mail.Hold != nil))
	}
	if lost := j.Mail.Unconfirmed; lost.Count > 0 {
		j.raise(MailUnconfirmed, "sendonce list --state unconfirmed", fmt.Sprintf(
			"The mail server's last reply was lost, or the database forgot it, for %s in the last day. Such a mail may well have gone, and is never repeated.",
			count(lost.Count, "mail")), Selection{IDs: lost.NoticeIDs})
	}
}

// mailHeld is a sentence on what holds mail back. It is empty if nothing does.
func mailHeld(mail report.MailStatus) string {
	switch {
	case mail.Hold != nil:
		return "Mail is held: " + mail.Hold.Cause + "."
	case mail.Refused.Count > 0:
		return fmt.Sprintf("The mail server refuses our account or sender for %s: %s.", count(mail.Refused.Count, "mail"), mail.Refused.Cause)
	case mail.Deferred.Count > 0:
		return fmt.Sprintf("The mail server holds %s back: %s.", count(mail.Deferred.Count, "mail"), mail.Deferred.Cause)
	}
	return ""
}

func (j *judge) whyMailStalled(held string) (cause, next string) {
	switch pause, paused := j.WholePause(); {
	case paused:
		return j.describePause(pause)
	case held != "":
		return held, "sendonce doctor"
	}
	for _, queue := range j.PausedQueues {
		if queue.Name == rivertable.MailQueue {
			return "The queue " + queue.Name + " is paused in River UI.", "sendonce status"
		}
	}
	for _, pause := range j.Pauses {
		if pause.Kind == installation.PauseBrand {
			return j.describePause(pause)
		}
	}
	return "The service is not running, or only takes notices.", "sendonce doctor"
}
