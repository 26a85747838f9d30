package mail

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"mime/quotedprintable"
	netmail "net/mail"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// Message is one notice's mail. Whatever its fields hold, it has one recipient and only our headers.
type Message struct {
	NoticeID, Brand string
	// To is one bare address.
	To            string
	Subject, Body string
	// HTML says the same as Body, for the readers that show it. It may be empty.
	HTML string
}

// composed is a mail as it goes over the wire.
type composed struct {
	id, from, to string
	bytes        []byte
}

const (
	// maxMessageID is the ledger's limit.
	maxMessageID = 255
	// maxPlainSubject keeps the line within the 998 characters that a header's may have.
	maxPlainSubject = 900
	// wordBytes fills an encoded word, which with "Subject: " must stay within 76 characters.
	wordBytes = 39
)

func (c *Client) compose(message Message, now time.Time) (composed, error) {
	sender, known := c.senders[message.Brand]
	if !known {
		return composed{}, heldForSender("the brand " + message.Brand + " has no address to send mail from")
	}
	// The doors check the address too, but a row can be written past them.
	to, err := notice.ParseEmail(message.To)
	if err == nil {
		to, err = withASCIIDomain(to)
	}
	if err != nil {
		return composed{}, rejected("the address is not one email address")
	}
	mail := composed{id: messageID(message.NoticeID, sender.Address), from: onWire(sender.Address), to: to}

	var out bytes.Buffer
	for _, header := range [][2]string{
		{"Date", now.UTC().Format(time.RFC1123Z)},
		{"From", sender.String()},
		{"To", to},
		{"Subject", encodeSubject(message.Subject)},
		{"Message-ID", "<" + mail.id + ">"},
		// RFC 3834: it keeps out-of-office replies away from the shop.
		{"Auto-Submitted", "auto-generated"},
		{"MIME-Version", "1.0"},
	} {
		fmt.Fprintf(&out, "%s: %s\r\n", header[0], header[1])
	}
	if replyTo, has := c.replyTo[message.Brand]; has {
		fmt.Fprintf(&out, "Reply-To: %s\r\n", replyTo.String())
	}
	if message.HTML == "" {
		err = writePart(&out, "plain", message.Body)
	} else {
		// A reader shows the last part that it can.
		out.WriteString(`Content-Type: multipart/alternative; boundary="` + boundary + "\"\r\n\r\n--" + boundary + "\r\n")
		err = writePart(&out, "plain", message.Body)
		out.WriteString("\r\n--" + boundary + "\r\n")
		err = errors.Join(err, writePart(&out, "html", message.HTML))
		out.WriteString("\r\n--" + boundary + "--\r\n")
	}
	mail.bytes = out.Bytes()
	return mail, err
}

// boundary cannot occur in a part, because quoted-printable never has "=_".
const boundary = "=_sendonce"

func writePart(out *bytes.Buffer, kind, text string) error {
	fmt.Fprintf(out, "Content-Type: text/%s; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n", kind)
	body := quotedprintable.NewWriter(out)
	_, err := body.Write([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	return errors.Join(err, body.Close())
}

// messageID is the same at every attempt, and after a restore. It labels the mail; no server need drop a repeat.
func messageID(noticeID, sender string) string {
	_, domain := splitAddress(sender)
	if id := gateway.Key(noticeID) + "@" + domain; len(id) <= maxMessageID {
		return id
	}
	return gateway.Key(noticeID) + "@sendonce.invalid"
}

// onWire puts back the quotes that parsing took from an address's local part.
func onWire(address string) string {
	return strings.Trim((&netmail.Address{Address: address}).String(), "<>")
}

func withASCIIDomain(address string) (string, error) {
	local, domain := splitAddress(address)
	if isASCII(domain) {
		return address, nil
	}
	domain, err := idna.Lookup.ToASCII(domain)
	return local + "@" + domain, err
}

func splitAddress(address string) (local, domain string) {
	at := strings.LastIndex(address, "@")
	return address[:at], address[at+1:]
}

// encodeSubject makes one line of the subject. Package mime would pass on text that looks like an encoded word, and folds nothing.
func encodeSubject(subject string) string {
	subject = strings.Join(strings.FieldsFunc(subject, func(r rune) bool {
		return r == ' ' || unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp)
	}), " ")
	if isPrintableASCII(subject) && !strings.Contains(subject, "=?") && len(subject) <= maxPlainSubject {
		return subject
	}
	words := []string{""}
	for _, r := range subject {
		if len(words[len(words)-1]+string(r)) > wordBytes {
			words = append(words, "")
		}
		words[len(words)-1] += string(r)
	}
	for i, word := range words {
		words[i] = "=?utf-8?b?" + base64.StdEncoding.EncodeToString([]byte(word)) + "?="
	}
	return strings.Join(words, "\r\n ")
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

func isPrintableASCII(s string) bool {
	return isASCII(s) && !strings.ContainsFunc(s, unicode.IsControl)
}
