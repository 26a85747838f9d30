package mail

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Send hands the server the session's one mail. The end of ctx stops it only before the final dot:
// after that, to give up would only make doubt. The receipt is never more than accepted, as a bounce may follow.
func (s *Session) Send(ctx context.Context, message Message) (_ gateway.Receipt, err error) {
	defer func() { s.failure = err }()
	composed, err := s.client.compose(message, time.Now())
	if err != nil {
		return gateway.Receipt{}, err
	}
	if offered, _ := s.smtp.Extension("SMTPUTF8"); !offered && !isASCII(composed.to) {
		return gateway.Receipt{}, rejected("the address has letters outside ASCII before its @, which the mail server cannot carry")
	} else if !offered && !isASCII(composed.from) {
		return gateway.Receipt{}, heldForSender("the sender's address has letters outside ASCII before its @, which the mail server cannot carry")
	}

	ctx, cancel := context.WithTimeout(ctx, min(s.client.timeout, envelopeLimit))
	defer cancel()
	release := context.AfterFunc(ctx, s.hangUp)
	s.sound = false
	body, at, err := s.writeUpToDot(composed)
	if !release() || err != nil {
		_, s.sound = errors.AsType[*smtp.SMTPError](err)
		return gateway.Receipt{}, beforeDot(ctx, at, err)
	}

	timer := time.AfterFunc(s.client.timeout, s.hangUp)
	reply, err := body.CloseWithResponse()
	timedOut := !timer.Stop()
	if other, ok := errors.AsType[*smtp.SMTPError](err); ok && other.Code/100 == 2 {
		reply, err = &smtp.DataResponse{StatusText: other.Message}, nil
	}
	if err != nil {
		return gateway.Receipt{}, afterDot(err, timedOut)
	}
	s.sound = true
	return gateway.Receipt{MessageID: composed.id, State: notice.Accepted, Detail: queueID(reply.StatusText, composed.to)}, nil
}

// writeUpToDot leaves the body open. A server drops a mail whose connection ends there.
func (s *Session) writeUpToDot(mail composed) (*smtp.DataCommand, step, error) {
	if err := s.smtp.Mail(mail.from, &smtp.MailOptions{UTF8: !isASCII(mail.from + mail.to)}); err != nil {
		return nil, atSender, err
	}
	if err := s.smtp.Rcpt(mail.to, nil); err != nil {
		return nil, atRecipient, err
	}
	body, err := s.smtp.Data()
	if err == nil {
		_, err = body.Write(mail.bytes)
	}
	return body, atContent, err
}

// maxReply is enough for any provider's id.
const maxReply = 120

// queueID returns the server's last reply, which helps to find the mail in the provider's log, without any word that names the recipient.
func queueID(reply, to string) string {
	local, domain := splitAddress(strings.ToLower(to))
	var kept []string
	for word := range strings.FieldsSeq(reply) {
		lower := strings.ToLower(word)
		// A short name turns up inside an id by chance, so it counts only as a word of its own.
		namesRecipient := strings.Contains(lower, "@") || strings.Contains(lower, domain) ||
			len(local) > 3 && strings.Contains(lower, local) || strings.Trim(lower, `<>()[]"',.:;`) == local
		if !namesRecipient && isPrintableASCII(word) {
			kept = append(kept, word)
		}
	}
	id := strings.Join(kept, " ")
	return id[:min(len(id), maxReply)]
}
