package simulator

import (
	"embed"
	"html/template"
	"net/http"
	"slices"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
)

//go:embed pages/*.html
var pageFiles embed.FS

var pages = template.Must(template.ParseFS(pageFiles, "pages/*.html"))

// cardsOnPage keeps a page quick after a long run.
const cardsOnPage = 60

type pageView struct {
	Title      string
	HasMailbox bool
	Phones     []Phone
	Mails      []mailbox.Mail
	// More counts the phones or mails that the page leaves out.
	More int
}

func (s *Simulator) servePhonesPage(w http.ResponseWriter, r *http.Request) {
	phones := s.phones(r)
	shown := min(len(phones), cardsOnPage)
	s.writePage(w, "phones.html", pageView{Title: "Simulated phones", Phones: phones[:shown], More: len(phones) - shown})
}

func (s *Simulator) serveMailboxPage(w http.ResponseWriter, r *http.Request) {
	mails := s.opts.Mailbox.Mails()
	if to := r.URL.Query().Get("to"); to != "" {
		mails = s.opts.Mailbox.To(to)
	}
	slices.Reverse(mails)
	shown := min(len(mails), cardsOnPage)
	s.writePage(w, "mailbox.html", pageView{Title: "Simulated mailbox", Mails: mails[:shown], More: len(mails) - shown})
}

func (s *Simulator) writePage(w http.ResponseWriter, name string, view pageView) {
	view.HasMailbox = s.opts.Mailbox != nil
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'")
	_ = pages.ExecuteTemplate(w, name, view) // The client may have left.
}
