package console

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// Every POST ends in a redirect, and what came of it travels in a cookie that the next page shows and clears.
// So Back and reload repeat no action, and show no old error.

const (
	flashCookie = "sendonce_flash"
	// maxFlashBytes keeps the encoded cookie within what a browser stores.
	maxFlashBytes = 2000
)

type flashKind string

const (
	done    flashKind = "done"
	partial flashKind = "partial"
	refused flashKind = "refused"
	// repeated is an action that had been done already, by a colleague or by a first click.
	repeated flashKind = "repeated"
	// objected is a refusal that the operator may overrule.
	objected flashKind = "objected"
)

type flash struct {
	Kind flashKind
	Text string
}

// redirect sends the reader to an address of the console, where the flash is shown once.
func redirect(w http.ResponseWriter, r *http.Request, to string, f flash) error {
	path, _, _ := strings.Cut(to, "?")
	text := strings.ToValidUTF8(f.Text[:min(len(f.Text), maxFlashBytes)], "")
	// The path is in the value, since a cookie's own Path would also match the pages beneath it.
	setFlashCookie(w, base64.RawURLEncoding.EncodeToString([]byte(path+" "+string(f.Kind)+" "+text)), 60)
	http.Redirect(w, r, to, http.StatusSeeOther)
	return nil
}

func takeFlash(w http.ResponseWriter, r *http.Request) flash {
	cookie, err := r.Cookie(flashCookie)
	if err != nil {
		return flash{}
	}
	decoded, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	parts := strings.SplitN(string(decoded), " ", 3)
	if err != nil || len(parts) != 3 || parts[0] != r.URL.EscapedPath() {
		return flash{}
	}
	setFlashCookie(w, "", -1)
	return flash{flashKind(parts[1]), parts[2]}
}

func setFlashCookie(w http.ResponseWriter, value string, seconds int) {
	//nolint:gosec // The console may be served over plain HTTP, on loopback or behind a proxy.
	http.SetCookie(w, &http.Cookie{Name: flashCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
