package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/emersion/go-smtp"

	"github.com/sendonce/sendonce/gateway"
)

// step is what the server was asked for, in words that follow "refused".
type step string

const (
	atConnection step = "the connection"
	atGreeting   step = "our greeting"
	atEncryption step = "the start of TLS"
	atSignIn     step = "our sign-in"
	atSender     step = "the sender's address"
	atRecipient  step = "the address"
	atContent    step = "the mail"
)

// beforeDot classifies a failure that came before the final dot was written, and so proves that nothing was sent.
func beforeDot(ctx context.Context, at step, err error) *gateway.Error {
	if reply, ok := refusalIn(err); ok {
		return refused(at, reply)
	}
	held := func(detail string) *gateway.Error { return &gateway.Error{Class: gateway.Held, Detail: detail} }
	_, unnamed := errors.AsType[*net.DNSError](err)
	certificate, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return held("the mail was interrupted before it left")
	case unnamed:
		return held("the mail server's name could not be resolved")
	case ctx.Err() != nil:
		return held("the mail server did not answer " + string(at) + " in time")
	case errors.Is(err, syscall.ECONNREFUSED):
		return held("the mail server refused the connection")
	case at == atConnection:
		return held("the mail server could not be reached")
	case untrusted:
		return unusable("its certificate is not trusted (" + certificate.Err.Error() + ")")
	case plain:
		return unusable("it does not speak TLS on that port")
	case errors.Is(err, errNoStartTLS), errors.Is(err, errNoMechanism):
		return unusable(err.Error())
	}
	return held("the mail server hung up, or gave no proper answer to " + string(at))
}

// afterDot classifies a failure once the final dot may have left. Only a refusal proves anything.
func afterDot(err error, timedOut bool) *gateway.Error {
	if reply, ok := refusalIn(err); ok {
		return refused(atContent, reply)
	}
	detail := "the mail was handed over, and the mail server's last reply was lost"
	if timedOut {
		detail = "the mail was handed over, and the mail server's last reply did not come in time"
	}
	return &gateway.Error{Class: gateway.Unknown, Detail: detail}
}

func refusalIn(err error) (*smtp.SMTPError, bool) {
	reply, ok := errors.AsType[*smtp.SMTPError](err)
	return reply, ok && reply.Code >= 400 && reply.Code <= 599
}

func refused(at step, reply *smtp.SMTPError) *gateway.Error {
	codes := fmt.Sprint(reply.Code)
	if enhanced := reply.EnhancedCode; enhanced[0] > 0 {
		codes += fmt.Sprintf(" %d.%d.%d", enhanced[0], enhanced[1], enhanced[2])
	}
	failure := heldForSender(fmt.Sprintf("the mail server refused %s (%s)", at, codes))
	switch ofThisMail := at == atRecipient || at == atContent; {
	case reply.Code < 500:
		failure.Detail, failure.Fault = fmt.Sprintf("the mail server refused %s for now (%s)", at, codes), ""
	case ofThisMail && blamesUs(reply):
		failure.Detail = fmt.Sprintf("the mail server does not let our account or sender send this mail (%s)", codes)
	case ofThisMail:
		failure = rejected(failure.Detail)
	}
	failure.Code = fmt.Sprint("smtp:", reply.Code)
	return failure
}

// Servers often put off their verdict on the sender until they have a recipient or the whole mail, and give it no code of its own.
var ourFault = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`relay(ing)? (access )?(is )?(denied|not (permitted|allowed))`, `unable to relay`, `authentication (is )?required`, `sender address rejected`,
	// SES and SendGrid say these to a shop that has not finished setting up its account.
	`(address|domain) (is )?not verified`, `is not authorized to perform`, `verified sender identity`,
}, "|"))

// blamesUs reports whether a lasting refusal is about our account or sender. To close such a mail would be the customer's loss.
func blamesUs(reply *smtp.SMTPError) bool {
	// RFC 4954 has the codes for a missing sign-in, and RFC 3463 those for a bad sender.
	return slices.Contains([]int{530, 534, 535, 538}, reply.Code) ||
		slices.Contains([]smtp.EnhancedCode{{5, 1, 7}, {5, 1, 8}, {5, 7, 8}}, reply.EnhancedCode) || ourFault.MatchString(reply.Message)
}

func rejected(detail string) *gateway.Error {
	return &gateway.Error{Class: gateway.Rejected, Detail: detail, Fault: gateway.FaultRecipient}
}

// heldForSender holds one mail. Another brand's sender may be welcome.
func heldForSender(detail string) *gateway.Error {
	return &gateway.Error{Class: gateway.Held, Detail: detail, Fault: gateway.FaultSender, OneMessage: true}
}

func unusable(why string) *gateway.Error {
	return heldForSender("the mail server cannot be used: " + why)
}
