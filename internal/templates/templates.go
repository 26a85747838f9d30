// Package templates words texts and mails from a shop's Liquid files.
package templates

import "errors"

// Set is the templates of one folder. A nil Set has none. It is safe for concurrent use.
type Set struct{}

// Request says what to word. Data is a JSON object, or empty.
type Request struct{ Brand, Name, Locale, Data string }

// Text renders a text. The error names what is lacking, and quotes no value of the data.
func (s *Set) Text(Request) (string, error) { return "", errors.New("SENDONCE_TEMPLATES is not set") }

// Mail renders a mail. Both results are empty, with no error, if the name has no email template.
func (s *Set) Mail(Request) (subject, body string, err error) { return "", "", nil }
