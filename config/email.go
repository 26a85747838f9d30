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
		advice:  "It must offer STARTTLS, unless it is on loopback. `smtps://` uses TLS from the start, on port 465.",
	}, {
		name: "SENDONCE_EMAIL_FROM", fallback: off, read: into(&c.EmailFrom, emailFrom),
		meaning: "The sender of mail, such as `Acme <orders@acme.example>`.",
		advice:  "Mail needs this, or a brand's `email_from`.",
	}, {
		name: "SENDONCE_EMAIL_REPLY_TO", fallback: off, read: into(&c.EmailReplyTo, emailFrom),
		meaning: "Where answers to a mail go, if not to its sender.",
	}, {
		name: "SENDONCE_SMTP_TIMEOUT", fallback: "2m", read: into(&c.SMTPTimeout, duration(time.Millisecond, time.Hour)),
		meaning: "How long one mail may take, from `1ms` to `1h`.",
		advice:  "If it runs out while the server checks a mail, that stays `unconfirmed`. With a long one, a server that hangs delays all mail.",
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
