// Package templates words texts and mails from a shop's Liquid files.
//
// The Liquid library parses and evaluates expressions, and brings most filters. The tags are read and run
// here, because its own renderer has no bounds, and cannot tell printing an empty value from testing one.
package templates

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sendonce/sendonce/notice"
)

const (
	maxSubjectLength = 250
	maxBodyLength    = 50_000
	maxHTMLLength    = 100_000
)

// Set is the templates of one folder, as they are at each call. A nil Set has none. It is safe for concurrent use.
type Set struct {
	dir      string
	root     fs.FS
	listings cache[listing]
	parsed   cache[*template]
}

// Open returns the templates in that folder, or nil if no folder is named.
func Open(dir string) *Set {
	if dir == "" {
		return nil
	}
	return &Set{dir: dir, root: os.DirFS(dir)}
}

// Request says what to word. Data is a JSON object, or empty.
type Request struct{ Brand, Name, Locale, Data string }

// Lack says why a notice cannot be worded. It quotes no value of the data, so it may be logged and kept.
type Lack struct {
	// Field is the notice's field that it is about: "template" or "data".
	Field  string
	Detail string
}

func (l *Lack) Error() string { return l.Detail }

func templateLack(format string, args ...any) *Lack {
	return &Lack{"template", fmt.Sprintf(format, args...)}
}

func dataLack(format string, args ...any) *Lack { return &Lack{"data", fmt.Sprintf(format, args...)} }

// Text renders a text. The error is a *Lack.
func (s *Set) Text(r Request) (string, error) {
	t, err := s.load(r, TextPart)
	switch {
	case err != nil:
		return "", err
	case s == nil:
		return "", templateLack("there is no template %s, because SENDONCE_TEMPLATES is not set", r.Name)
	case t == nil:
		return "", templateLack("there is no template %[1]s: SENDONCE_TEMPLATES has no file %[1]s.liquid", r.Name)
	}
	_, text, err := t.render(r.Data)
	if err == nil {
		err = t.fit("text", text, notice.MaxTextLength)
	}
	if err != nil {
		return "", err
	}
	return text, nil
}

// Mail is what the mail templates made. Subject and Body are empty if there is no plain mail template, and HTML if there is no HTML one.
type Mail struct{ Subject, Body, HTML string }

// Mail renders a mail. The error is a *Lack.
func (s *Set) Mail(r Request) (mail Mail, err error) {
	if mail.Subject, mail.Body, err = s.plainMail(r); err != nil {
		return Mail{}, err
	}
	t, err := s.load(r, HTMLPart)
	if t == nil {
		return mail, err
	}
	if _, mail.HTML, err = t.render(r.Data); err != nil {
		return Mail{}, err
	}
	return mail, t.fit("mail", mail.HTML, maxHTMLLength)
}

func (s *Set) plainMail(r Request) (subject, body string, err error) {
	t, err := s.load(r, MailPart)
	if t == nil {
		return "", "", err
	}
	if subject, body, err = t.render(r.Data); err != nil {
		return "", "", err
	}
	// A line break in the data must not begin another header.
	subject = strings.Join(strings.FieldsFunc(subject, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if err = t.fit("subject", subject, maxSubjectLength); err == nil {
		err = t.fit("mail", body, maxBodyLength)
	}
	if err != nil {
		return "", "", err
	}
	return subject, body, nil
}

// Has reports whether the brand has a text template of that name for a notice with no locale.
func (s *Set) Has(brand, name string) bool {
	file, _ := s.Find(Request{Brand: brand, Name: name}, TextPart) // A folder that cannot be read has none.
	return file != ""
}

// load returns nil, and no error, if there is no such template.
func (s *Set) load(r Request, part Part) (*template, error) {
	file, err := s.Find(r, part)
	if file == "" {
		return nil, err
	}
	return s.read(file, part)
}

// fit refuses a result that could not be stored and sent.
func (t *template) fit(what, rendered string, most int) error {
	switch {
	case rendered == "":
		return dataLack("the template %s makes an empty %s", t.file, what)
	case strings.ContainsRune(rendered, 0) || !utf8.ValidString(rendered):
		return dataLack("the template %s makes a %s with a NUL character, or one that is not UTF-8", t.file, what)
	case utf8.RuneCountInString(rendered) > most:
		return dataLack("the template %s makes a %s longer than %s characters", t.file, what, thousands(most))
	}
	return nil
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%d,%03d", n/1000, n%1000)
}
