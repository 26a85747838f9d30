package mailbox

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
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
	Subject string `json:"subject"`
	Body    string `json:"body"`
	// HTML is the part of that kind, if there is one.
	HTML       string    `json:"html,omitempty"`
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
	kind, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type")) // Any other is read as plain text.
	if kind != "multipart/alternative" {
		decode(&parsed.Body, message.Header, message.Body)
		return parsed
	}
	for parts := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := parts.NextRawPart()
		if err != nil {
			return parsed
		}
		into := &parsed.Body
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			into = &parsed.HTML
		}
		decode(into, mail.Header(part.Header), part)
	}
}

func decode(into *string, header mail.Header, body io.Reader) {
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	if decoded, err := io.ReadAll(body); err == nil {
		*into = strings.TrimSuffix(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\n")
	}
}
