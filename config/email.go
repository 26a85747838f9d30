package config

import (
	"errors"
	"net"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

func (c *Config) email() []setting {
	return []setting{{
		name: "SENDONCE_SMTP_URL", fallback: off, secret: true, read: into(&c.SMTPURL, smtpURL),
		meaning: "The mail server for [email](../integrate/email.md), such as `smtp://user:password@host:587`.",
		advice:  "The server must offer STARTTLS, unless it is on loopback. With `smtps://`, the connection uses TLS from the start. The default ports are 587 and 465. You also need `SENDONCE_EMAIL_FROM`, or a brand's `email_from`. Without a mail server, a customer whom no text can reach is not told.",
	}, {
		name: "SENDONCE_EMAIL_FROM", fallback: off, read: into(&c.EmailFrom, emailFrom),
		meaning: "The sender of mail, such as `orders@acme.example` or `Acme <orders@acme.example>`.",
		advice:  "A brand's own `email_from` comes first. Mail from an address that the server may not send for is refused, or lands in spam.",
	}, {
		name: "SENDONCE_EMAIL_REPLY_TO", fallback: off, read: into(&c.EmailReplyTo, emailFrom),
		meaning: "Where a customer's answer to a mail goes, such as `help@acme.example`.",
		advice:  "A brand's own `email_reply_to` comes first. With neither, answers go to the sender. sendonce does not read them.",
	}, {
		name: "SENDONCE_SMTP_TIMEOUT", fallback: "2m", read: into(&c.SMTPTimeout, duration(time.Millisecond, time.Hour)),
		meaning: "How long one attempt to send a mail may take, from `1ms` to `1h`.",
		advice:  "A server may check a mail for a while before it answers. If the time runs out then, the mail stays `unconfirmed` for good, because it is never repeated. With a very long time, a server that hangs keeps all other mail waiting.",
	}}
}

// lacksEmailFrom reports whether a mail server is set and no From address is.
func (c *Config) lacksEmailFrom(env map[string]string) bool {
	malformed := given(env["SENDONCE_EMAIL_FROM"]) && !strings.EqualFold(strings.Trim(env["SENDONCE_EMAIL_FROM"], `"'`), off)
	return c.SMTPURL != "" && c.EmailFrom == "" && !malformed &&
		!slices.ContainsFunc(c.Brands, func(b Brand) bool { return b.EmailFrom != "" })
}

// smtpURL does not pass on the parser's error, which can quote the password.
func smtpURL(value string) (string, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()) {
		return "", errors.New("must be like smtp://user:password@host:587 or smtps://user:password@host:465, " +
			"with any space or : / # ? % in the user or password percent-encoded")
	}
	if strings.Trim(u.Path, "/") != "" || strings.ContainsAny(value, "?#") {
		return "", errors.New("must end with the host and port, as it takes no options; percent-encode any / # ? in the user or password")
	}
	if password, _ := u.User.Password(); (u.User.Username() == "") != (password == "") {
		return "", errors.New("must have both a user and a password, as in smtp://user:password@host:587, or neither")
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme]
	}
	clean := url.URL{Scheme: u.Scheme, Host: net.JoinHostPort(u.Hostname(), port)}
	if u.User.Username() != "" {
		clean.User = u.User
	}
	return clean.String(), nil
}

// emailFrom returns what net/mail reads as one address.
func emailFrom(value string) (string, error) {
	if !strings.ContainsFunc(value, unicode.IsControl) {
		if _, err := mail.ParseAddress(value); err == nil {
			return value, nil
		}
		// People leave out the quotes that a name such as Acme, Inc. needs.
		if name, address, found := strings.Cut(value, "<"); found && !strings.ContainsAny(name, `@"\`) {
			quoted := `"` + trim(name) + `" <` + address
			if _, err := mail.ParseAddress(quoted); err == nil {
				return quoted, nil
			}
		}
	}
	return "", errors.New("must be one email address, such as orders@acme.example or Acme <orders@acme.example>")
}

// bareAddress reads an address that has no name, and returns it in lower case.
func bareAddress(typed string) (string, bool) {
	address, err := mail.ParseAddress(typed)
	if err != nil || address.Name != "" {
		return "", false
	}
	return strings.ToLower(address.Address), true
}
