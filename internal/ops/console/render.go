package console

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net/http"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/readback"
)

//go:embed pages
var pageFiles embed.FS

var templates = parsePages()

func parsePages() *template.Template {
	return template.Must(template.New("").Funcs(formats).ParseFS(pageFiles, "pages/*.html"))
}

// frame is what every page has around its content.
type frame struct {
	Title string
	// Section is the link in the header that is marked as current.
	Section string
	Query   string
	User    string
	role    string
	Flash   flash
	Home    homeBanner
	// SignedOn is set for someone who can sign out.
	SignedOn bool
}

// frameFor clears the flash cookie, so call it once the page is sure to be shown.
func frameFor(w http.ResponseWriter, r *http.Request, title, section string) frame {
	return frame{Title: title, Section: section, User: userName(r), role: user(r), Flash: takeFlash(w, r), SignedOn: identity(r).SignedOn, Home: readBanner(r)}
}

func (f frame) ReadOnly() bool { return f.role != admin }

// render writes all of a page or none of it.
func render[Page any](w http.ResponseWriter, status int, name string, page Page) error {
	var html bytes.Buffer
	if err := templates.ExecuteTemplate(&html, name+".html", page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // A reader who has left needs no answer.
	return nil
}

// problem is an error in words for the person at the console.
type problem struct {
	status        int
	title, advice string
}

func (p problem) Error() string { return p.title }

var (
	errNoPage    = problem{http.StatusNotFound, "No such page", "Search for a notice above, or go back to the overview."}
	errNoNotice  = problem{http.StatusNotFound, "No notice has that id", "Search by the order’s number, the start of the id, or the customer's phone number or email address."}
	errBadTime   = problem{http.StatusBadRequest, "That time could not be read", "Write it like 2026-03-01T14:30, in UTC."}
	errTimeOrder = problem{http.StatusBadRequest, "That span of time is empty", "Go back, and make its start earlier than its end."}
	errBadLink   = problem{http.StatusBadRequest, "That link is damaged", "Open the notice, and start the resend again."}
	errTooMany   = problem{
		http.StatusUnprocessableEntity, "More than " + number(maxBulk) + " notices match",
		"Nothing was changed. Narrow the filter, as by time, or use the command, which has no limit.",
	}
	errBadCursor = problem{http.StatusBadRequest, "That link is damaged", "Open the list again from its first page."}
	errLongQuery = problem{http.StatusBadRequest, "That search is too long", "Type one order number, phone number, email address or id."}
	errBadForm   = problem{http.StatusBadRequest, "That form could not be read", "Nothing was changed. Go back and try again."}
	errReadOnly  = problem{http.StatusForbidden, "Support is read-only", "Nothing was changed. Only an admin can cancel, resend, resolve, pause, resume, change an opt-out or erase a customer."}
	errBadNumber = problem{http.StatusBadRequest, "That phone number could not be read", "Write it whole, with + and its country code, or search for it above."}
	errNoBrand   = problem{http.StatusNotFound, "No such brand", "Nothing was changed. Search for the number, and choose a brand on its page."}
	errBadSpan   = problem{http.StatusBadRequest, "No such span of days", "Give a first day that is not after the last, and at most a year before it. The command sendonce report takes any dates."}
	errUnread    = problem{
		http.StatusServiceUnavailable, "The ledger could not be read",
		"This says nothing about any notice. Try again in a moment; the service's log has the cause.",
	}
	errUnwritten = problem{
		http.StatusServiceUnavailable, "The ledger did not answer",
		"Your action may or may not have been recorded. It is safe to repeat; the service's log has the cause.",
	}
)

type problemPage struct {
	frame
	Advice string
}

func (c *console) fail(w http.ResponseWriter, r *http.Request, err error) {
	var p problem
	switch {
	case r.Context().Err() != nil:
		return
	case errors.As(err, &p):
	case errors.Is(err, ledger.ErrNotFound):
		p = errNoNotice
	case errors.Is(err, readback.ErrBadCursor):
		p = errBadCursor
	default:
		// The address may hold a phone number, so only its pattern is logged.
		c.Log.Error("a console page failed", zap.String("route", r.Pattern), zap.Error(err))
		if p = errUnread; r.Method == http.MethodPost {
			p = errUnwritten
		} else if errors.Is(err, outbox.ErrDatabase) || errors.Is(err, outbox.ErrUnfit) {
			p.title = "The outbox could not be read"
		}
	}
	page := problemPage{frameFor(w, r, p.title, ""), p.advice}
	if render(w, p.status, "problem", page) != nil {
		http.Error(w, p.title, p.status)
	}
}
