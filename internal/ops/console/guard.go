package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/sendonce/sendonce/internal/signin"
)

const (
	admin = "admin"

	noFraming         = "frame-ancestors 'none'"
	passwordChallenge = `Basic realm="sendonce", charset="UTF-8"`
	off               = "The console is off. Set SENDONCE_ADMIN_PASSWORD, or SENDONCE_SUPPORT_PASSWORD for a read-only user, or name users in SENDONCE_CONFIG."
)

// guard stands before the console and River UI, which has no defences of its own.
func (c *console) guard(next http.Handler) (http.Handler, error) {
	users, err := signin.New(c.AdminPassword, c.SupportPassword, c.Users)
	if err != nil {
		return nil, err
	}
	signOn, err := signin.NewSignOn(c.SignOn, c.PublicURL)
	if err != nil {
		return nil, err
	}
	crossSite := http.NewCrossOriginProtection()
	for name, trusted := range map[string]string{"SENDONCE_PUBLIC_URL": c.PublicURL, "sign_on.console_url": c.SignOn.ConsoleURL} {
		if trusted == "" {
			continue
		}
		public, err := url.Parse(trusted)
		if err == nil {
			err = crossSite.AddTrustedOrigin(strings.ToLower(public.Scheme + "://" + public.Host))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	way := entrance{signOn, users, c.Log}
	next = c.admit(way, crossSite.Handler(next))
	if signOn != nil {
		next = way.before(next, crossSite)
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", noFraming)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		// An address may hold a phone number. With no-referrer, our own forms would lose their Origin.
		header.Set("Referrer-Policy", "same-origin")

		if users.Off() && signOn == nil {
			http.Error(w, off, http.StatusNotFound)
			return
		}
		next.ServeHTTP(w, r)
	}), nil
}

// admit lets in whoever has a session or a password, as far as their role allows.
func (c *console) admit(way entrance, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		var err error
		who, signedOn := way.signOn.Session(r)
		if !signedOn {
			who, err = way.users.Check(w, r)
		}
		switch r = r.WithContext(context.WithValue(r.Context(), identityKey{}, who)); {
		case err != nil:
			way.turnAway(w, r, err)
		case user(r) == admin || r.Method == http.MethodGet || r.Method == http.MethodHead:
			next.ServeHTTP(w, r)
		case strings.HasPrefix(r.URL.Path, RiverUIPrefix+"/"):
			// River UI reads its errors in this form.
			header.Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, `{"message":"The support user is read-only."}`)
		default:
			header.Set("Content-Security-Policy", pagePolicy)
			c.fail(w, r, errReadOnly)
		}
	})
}

func refuseSignIn(w http.ResponseWriter, err error) {
	if errors.Is(err, signin.ErrThrottled) {
		seconds := strconv.Itoa(int(signin.RetryAfter.Seconds()))
		w.Header().Set("Retry-After", seconds)
		http.Error(w, "Too many sign-ins have failed. Try again in "+seconds+" seconds.", http.StatusTooManyRequests)
		return
	}
	w.Header().Set("WWW-Authenticate", passwordChallenge)
	http.Error(w, "Sign in with your name, or as admin or support.", http.StatusUnauthorized)
}

type identityKey struct{}

func identity(r *http.Request) signin.Identity {
	who, _ := r.Context().Value(identityKey{}).(signin.Identity) // With none, there is no role either.
	return who
}

// user is the role of whoever made a request that guard has let in.
func user(r *http.Request) string { return identity(r).Role }

// userName is the name with which they signed in.
func userName(r *http.Request) string { return identity(r).Name }

// operatorName names them in a notice's history.
func operatorName(r *http.Request) string { return userName(r) + " (console)" }
