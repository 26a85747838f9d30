package lifecycle

import "github.com/sendonce/sendonce/notice"

// Wording is what a notice's text is made from, where the order service gave none.
type Wording struct {
	Template string
	// Data is a JSON object, or empty.
	Data   string
	Locale string
}

// Unrendered reports whether the notice still needs its text.
func (e *Entry) Unrendered() bool { return e.State == notice.Pending && e.Text == "" }

// MayReword reports whether an edit to its template can still change the notice's words. The first post fixes them,
// so it is also false while the database may have forgotten a post.
func (e *Entry) MayReword() bool {
	return e.State == notice.Pending && e.WordsUnfixed() && !e.Unsure()
}

// WordsUnfixed reports whether the words come from a template, and the ledger knows of no post that has fixed them.
func (e *Entry) WordsUnfixed() bool { return e.Template != "" && e.Attempts == 0 && e.ResendOf == "" }

// SentAs gives the notice the words with which a forgotten post of it went.
func (e *Entry) SentAs(text string) {
	if text != "" && text != e.Text && !e.Erased() {
		e.Text, e.Unsaved.Rendered = text, true
	}
}

// Render gives the notice its text. A first text is stored with the next change, which is the beginning
// of the first attempt at the latest, so rendering costs no write of its own.
func (e *Entry) Render(text string) {
	if e.Unrendered() || e.MayReword() && text != e.Text {
		e.Unsaved.Any = e.Unsaved.Any || e.Paused || e.Text != ""
		e.Text, e.Unsaved.Rendered = text, true
	}
}

// KeepText reports whether the notice has newly rendered words. If so, it marks the notice to be saved even with no other change.
func (e *Entry) KeepText() bool {
	e.Unsaved.Any = e.Unsaved.Any || e.Unsaved.Rendered
	return e.Unsaved.Rendered
}

// worded reports whether a pending notice has all the words that its channel needs.
func (e *Entry) worded() bool {
	if e.Traits().HasSubject {
		return !e.MailUnworded()
	}
	return !e.Unrendered()
}
