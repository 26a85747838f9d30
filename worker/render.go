package worker

import (
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/templates"
)

// render gives a notice the text that it still needs, or has it wait for its template. It reports whether the notice may go on.
func (s *sender) render(e *lifecycle.Entry) bool {
	if !e.Unrendered() {
		return true
	}
	text, err := s.templates.Text(wordingOf(e))
	if err != nil {
		e.Lack(err.Error())
		return false
	}
	e.Render(text)
	return true
}

func wordingOf(e *lifecycle.Entry) templates.Request {
	return templates.Request{Brand: e.Brand, Name: e.Template, Locale: e.Locale, Data: e.Data}
}
