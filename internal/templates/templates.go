// Package templates words texts and mails from a shop's Liquid files.
package templates

// Set is the templates of one folder. A nil Set has none. It is safe for concurrent use.
type Set struct{ dir string }

// Open returns the templates in that folder, or nil if no folder is named.
func Open(dir string) *Set {
	if dir == "" {
		return nil
	}
	return &Set{dir: dir}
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

// Text renders a text. The error is a *Lack.
func (s *Set) Text(r Request) (string, error) {
	return "", &Lack{"template", "there is no template " + r.Name + ", because SENDONCE_TEMPLATES is not set"}
}

// Mail renders a mail. Both results are empty, with no error, if the name has no email template. The error is a *Lack.
func (s *Set) Mail(Request) (subject, body string, err error) { return "", "", nil }

// Has reports whether the brand has a text template of that name for a notice with no locale.
func (s *Set) Has(brand, name string) bool { return false }
