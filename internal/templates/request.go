package templates

import (
	"github.com/sendonce/sendonce/notice"
)

// First renders what a notice sends first: its mail if it has no number, and its text unless that mail has a body of its own.
// The error is a *Lack.
func (s *Set) First(n notice.Notice) (text string, mail Mail, err error) {
	if n.To == "" {
		if mail, err = s.Mail(For(n)); err != nil || mail.Body != "" {
			return "", mail, err
		}
	}
	text, err = s.Text(For(n))
	return text, mail, err
}

// For is the request that words a notice.
func For(n notice.Notice) Request {
	return Request{Brand: n.Brand, Name: n.Template, Locale: n.Locale, Data: string(n.Data)}
}
