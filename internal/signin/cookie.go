package signin

import (
	"crypto/hmac"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// signedCookie keeps a value in the browser for a time. Any replica that has the key can read it, and nobody else can make one.
type signedCookie[Value flow | session] struct {
	name   string
	age    time.Duration
	key    []byte
	secure bool
}

type dated[Value flow | session] struct {
	Value Value     `json:"value"`
	Until time.Time `json:"until"`
}

func newSignedCookie[Value flow | session](name string, age time.Duration, key []byte, secure bool) signedCookie[Value] {
	if secure {
		name = "__Host-" + name // A browser lets no neighbouring host set it.
	}
	return signedCookie[Value]{name, age, key, secure}
}

func (c signedCookie[Value]) set(w http.ResponseWriter, value Value) {
	text, _ := json.Marshal(dated[Value]{value, time.Now().Add(c.age)}) // It holds only strings and a time.
	c.write(w, c.sign(base64.RawURLEncoding.EncodeToString(text)), int(c.age.Seconds()))
}

func (c signedCookie[Value]) clear(w http.ResponseWriter) { c.write(w, "", -1) }

func (c signedCookie[Value]) write(w http.ResponseWriter, value string, seconds int) {
	//nolint:gosec // It is Secure wherever the console has TLS. Strict would keep it from the provider's redirect.
	http.SetCookie(w, &http.Cookie{Name: c.name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode})
}

func (c signedCookie[Value]) sign(payload string) string {
	return payload + "." + base64.RawURLEncoding.EncodeToString(mac(c.key, c.name+" "+payload))
}

func (c signedCookie[Value]) get(r *http.Request) (none Value, ok bool) {
	cookie, err := r.Cookie(c.name)
	if err != nil {
		return none, false
	}
	payload, _, _ := strings.Cut(cookie.Value, ".")
	if !hmac.Equal([]byte(cookie.Value), []byte(c.sign(payload))) {
		return none, false
	}
	var held dated[Value]
	text, err := base64.RawURLEncoding.DecodeString(payload)
	if err != nil || json.Unmarshal(text, &held) != nil || !time.Now().Before(held.Until) {
		return none, false
	}
	return held.Value, true
}
