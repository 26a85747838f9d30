package mailbox

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"time"
)

// Mail is one that was received whole.
type Mail struct {
	// From and To are the envelope's.
	From string   `json:"from"`
	To   []string `json:"to"`
	// MessageID has no angle brackets.
	MessageID string `json:"message_id"`
	// Subject and Body are decoded. The body's lines end in \n, and the last in nothing.
	Subject    string    `json:"subject"`
	Body       string    `json:"body"`
	ReceivedAt time.Time `json:"received_at"`

	Header    mail.Header `json:"-"`
	Raw       string      `json:"-"`
	Encrypted bool        `json:"-"`
}

// parse leaves as it came whatever it cannot decode, so that a test sees the damage.
func parse(raw []byte) Mail {
	parsed := Mail{Raw: string(raw), Body: string(raw), ReceivedAt: time.Now().UTC()}
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return parsed
	}
	parsed.Header, parsed.Subject = message.Header, message.Header.Get("Subject")
	parsed.MessageID = strings.Trim(message.Header.Get("Message-Id"), "<>")
	if subject, err := new(mime.WordDecoder).DecodeHeader(parsed.Subject); err == nil {
		parsed.Subject = subject
	}
	body := message.Body
	switch strings.ToLower(message.Header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	if decoded, err := io.ReadAll(body); err == nil {
		parsed.Body = strings.TrimSuffix(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\n")
	}
	return parsed
}
