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
	case ofThisMail && blamesCustomer(at, reply):
		failure = rejected(failure.Detail)
	case ofThisMail:
		failure.Detail = fmt.Sprintf("the mail server does not let our account or sender send this mail (%s)", codes)
	}
	failure.Code = fmt.Sprint("smtp:", reply.Code)
	return failure
}

// blamesCustomer reports whether a lasting refusal is plainly about the address or this mail. No list of the refusals that
// are about our account can be complete, so any other refusal holds the mail instead of closing it. RFC 3463 has the codes.
func blamesCustomer(at step, reply *smtp.SMTPError) bool {
	code, words := reply.EnhancedCode, addresses.ReplaceAllString(reply.Message, "")
	switch {
	case code[0] <= 0:
		return at == atRecipient && slices.Contains([]int{550, 551, 553}, reply.Code) && !namesOurAccount.MatchString(words)
	case code[0] != 5:
		return false
	case code[1] == 1:
		// 5.1.7 and 5.1.8 are the sender's address, which Postfix also refuses as 5.1.0.
		return code[2] != 7 && code[2] != 8 && !strings.Contains(strings.ToLower(words), "sender address")
	}
	return code[1] == 6 || slices.Contains([]smtp.EnhancedCode{{5, 2, 1}, {5, 2, 2}, {5, 3, 4}}, code)
}

var (
	addresses = regexp.MustCompile(`\S+@\S+`)
	// Servers often put off their verdict on the sender until they have a recipient, and give it no code of its own.
	namesOurAccount = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\brelay`, `rcpthosts`, `authenticat`, `authori[sz]ed`, `\bsend(er|ing)\b`, `\bfrom address`, `(not |un)verified`, `(block|black) ?list`,
		`\byour (account|domain|host|ip|server)\b`, `\b(suspended|paused)\b`, `\b(daily|hourly|rate|per (day|hour))\b`,
	}, "|"))
)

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
