package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	admin   = "admin"
	support = "support"

	noFraming = "frame-ancestors 'none'"
	off       = "The console is off. Set SENDONCE_ADMIN_PASSWORD, or SENDONCE_SUPPORT_PASSWORD for a read-only user."
)

// guard stands before the console and River UI, which has no defences of its own.
func (c *console) guard(next http.Handler) (http.Handler, error) {
	crossSite := http.NewCrossOriginProtection()
	if c.PublicURL != "" {
		public, err := url.Parse(c.PublicURL)
		if err == nil {
			err = crossSite.AddTrustedOrigin(strings.ToLower(public.Scheme + "://" + public.Host))
		}
		if err != nil {
			return nil, fmt.Errorf("SENDONCE_PUBLIC_URL: %w", err)
		}
	}
	next = crossSite.Handler(next)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", noFraming)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		// An address may hold a phone number. With no-referrer, our own forms would lose their Origin.
		header.Set("Referrer-Policy", "same-origin")

		switch {
		case c.AdminPassword == "" && c.SupportPassword == "":
			http.Error(w, off, http.StatusNotFound)
		case !c.signedIn(r):
			header.Set("WWW-Authenticate", `Basic realm="sendonce", charset="UTF-8"`)
			http.Error(w, "Sign in as admin or support.", http.StatusUnauthorized)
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
	}), nil
}

func (c *console) signedIn(r *http.Request) bool {
	name, given, _ := r.BasicAuth()
	password := map[string]string{admin: c.AdminPassword, support: c.SupportPassword}[name]
	// Digests are of one length, so the time taken does not tell the password's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(password))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && password != ""
}

// user is who made a request that guard has let in.
func user(r *http.Request) string {
	name, _, _ := r.BasicAuth()
	return name
}
