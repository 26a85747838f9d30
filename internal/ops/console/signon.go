package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/signin"
)

// maxNextBytes keeps the address to return to within what a cookie holds.
const maxNextBytes = 1000

// entrance is what someone who has not signed in may reach while single sign-on is on.
type entrance struct {
	signOn *signin.SignOn
	users  *signin.Checker
	log    *zap.Logger
}

// before serves the entrance's routes, and leaves all others to guarded.
func (e entrance) before(guarded http.Handler, crossSite *http.CrossOriginProtection) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /sign-on", e.begin)
	mux.HandleFunc("GET "+signin.CallbackPath, e.finish)
	// A browser sends a password unasked only beneath the folder that asked for it, so this path is at the root.
	mux.HandleFunc("GET /sign-in", e.askPassword)
	mux.Handle("POST /sign-out", crossSite.Handler(http.HandlerFunc(e.signOut)))
	mux.HandleFunc("GET /signed-out", func(w http.ResponseWriter, _ *http.Request) {
		e.show(w, http.StatusOK, "/", "You have signed out", "You may still be signed in at your company’s provider. On a shared computer, sign out there too.")
	})
	mux.Handle("GET /static/base.css", http.FileServerFS(static))
	mux.Handle("GET /static/icon.svg", http.FileServerFS(static))
	mux.Handle("/", guarded)
	return mux
}

func (e entrance) begin(w http.ResponseWriter, r *http.Request) {
	next := ownAddress(r.URL.Query().Get("next"))
	provider, err := e.signOn.Begin(w, r, next)
	if err != nil {
		e.fail(w, next, signin.Identity{}, err)
		return
	}
	http.Redirect(w, r, provider, http.StatusSeeOther)
}

func (e entrance) finish(w http.ResponseWriter, r *http.Request) {
	who, next, err := e.signOn.Finish(w, r)
	if err != nil {
		e.fail(w, next, who, err)
		return
	}
	e.log.Info("someone signed on", zap.String("user", who.Name), zap.String("role", who.Role))
	http.Redirect(w, r, e.signOn.ConsoleURL+next, http.StatusSeeOther)
}

func (e entrance) fail(w http.ResponseWriter, next string, who signin.Identity, err error) {
	e.log.Warn("a sign-on failed", zap.String("user", who.Name), zap.Error(err))
	switch {
	case errors.Is(err, signin.ErrNoRole):
		e.show(w, http.StatusForbidden, next, "You have no role here", "Your company knows you as "+who.Name+". Ask whoever runs sendonce to give you a role.")
	case errors.Is(err, signin.ErrProviderDown):
		e.show(w, http.StatusServiceUnavailable, next, "Single sign-on is not answering", "Customers’ messages still go out. Try again in a moment; the service’s log has the cause.")
	case errors.Is(err, signin.ErrStale):
		e.show(w, http.StatusBadRequest, next, "That sign-in is out of date", "It was used already, took too long, or began in another browser. Start again.")
	default:
		e.show(w, http.StatusForbidden, next, "That sign-in was refused", "Start again. If it is refused again, the service’s log has the cause.")
	}
}

func (e entrance) askPassword(w http.ResponseWriter, r *http.Request) {
	next := ownAddress(r.URL.Query().Get("next"))
	if _, err := e.users.Check(w, r); err != nil {
		e.refuse(w, err, next, true)
		return
	}
	e.signOn.SignOut(w) // A session would outrank the password.
	w.Header().Set("Location", next)
	w.WriteHeader(http.StatusSeeOther)
}

func (e entrance) signOut(w http.ResponseWriter, r *http.Request) {
	if who, ok := e.signOn.Session(r); ok {
		e.log.Info("someone signed out", zap.String("user", who.Name))
	}
	e.signOn.SignOut(w)
	http.Redirect(w, r, "/signed-out", http.StatusSeeOther)
}

// turnAway answers a request for a guarded page.
// With single sign-on, only a program is asked for a password: a browser's prompt would hide the page that offers both ways to sign in.
func (e entrance) turnAway(w http.ResponseWriter, r *http.Request, err error) {
	next := "/"
	if r.Method == http.MethodGet {
		next = r.URL.RequestURI()
	}
	browser := r.Header.Get("Sec-Fetch-Mode") != "" || r.Referer() != "" || strings.Contains(r.Header.Get("Accept"), "text/html")
	e.refuse(w, err, next, !browser)
}

func (e entrance) refuse(w http.ResponseWriter, err error, next string, askPassword bool) {
	if e.signOn == nil || errors.Is(err, signin.ErrThrottled) {
		refuseSignIn(w, err)
		return
	}
	if askPassword && !e.users.Off() {
		w.Header().Set("WWW-Authenticate", passwordChallenge)
	}
	e.show(w, http.StatusUnauthorized, next, "Sign in", "You are not signed in, or your session has ended. Nothing was changed.")
}

type signInPage struct{ Title, Advice, SignOn, Password string }

func (e entrance) show(w http.ResponseWriter, status int, next, title, advice string) {
	query := url.Values{"next": {ownAddress(next)}}
	// The link is absolute, because the cookie must be set at the address to which the provider returns.
	page := signInPage{title, advice, e.signOn.ConsoleURL + address("/sign-on", query), ""}
	if !e.users.Off() {
		page.Password = address("/sign-in", query)
	}
	w.Header().Set("Content-Security-Policy", pagePolicy)
	if render(w, status, "sign-in", page) != nil {
		http.Error(w, title, status)
	}
}

// ownAddress returns the path as it is, or the overview's if a browser could take it for another site.
func ownAddress(next string) string {
	if len(next) > maxNextBytes || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") ||
		strings.ContainsFunc(next, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }) {
		return "/"
	}
	return next
}
