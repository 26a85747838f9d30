package signin

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"github.com/sendonce/sendonce/config"
)

// MaxPasswordBytes is all that bcrypt reads.
const MaxPasswordBytes = 72

const (
	hashCost = 12

	cookieName = "sendonce_browser"
	cookieAge  = 90 * 24 * 60 * 60
	// cookieStretch keeps a stolen cookie from being a quick way to test guesses at a password.
	cookieStretch = 100_000
)

// Hash returns the bcrypt hash of a password that a browser can send.
func Hash(password string) (string, error) {
	switch {
	case password == "":
		return "", errors.New("the password is empty")
	case len(password) > MaxPasswordBytes:
		return "", errors.New("the password is longer than the 72 bytes that bcrypt reads; a letter outside ASCII takes two or more")
	case !utf8.ValidString(password) || strings.ContainsFunc(password, unicode.IsControl):
		return "", errors.New("the password must be one line of UTF-8, with no control characters")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), hashCost)
	return string(hash), err
}

// user is nil for an unknown name.
type user struct {
	Identity
	// hash is nil, and cost zero, for a password from the environment.
	hash []byte
	cost int
	// known is the digest of the password under salt, once it has been verified.
	known atomic.Pointer[[]byte]
	salt  []byte
	// cookieKey is the same on every replica, and changes with the password.
	cookieKey func() []byte
}

func plainUser(name, password string) *user {
	u := &user{Identity: Identity{Name: name, Role: name}, salt: []byte(rand.Text())}
	u.known.Store(new(mac(u.salt, password)))
	u.cookieKey = sync.OnceValue(func() []byte {
		key, _ := pbkdf2.Key(sha256.New, password, []byte(cookieName+name), cookieStretch, sha256.Size) // These sizes are valid.
		return key
	})
	return u
}

func hashedUser(from config.User) (_ *user, err error) {
	u := &user{Identity: Identity{Name: from.Name, Role: from.Role}, hash: []byte(from.PasswordHash), salt: []byte(rand.Text())}
	if u.cost, err = bcrypt.Cost(u.hash); err != nil {
		return nil, fmt.Errorf("the password hash of %s is not bcrypt's", from.Name)
	}
	u.cookieKey = func() []byte { return u.hash }
	return u, nil
}

func mac(key []byte, message string) []byte {
	sum := hmac.New(sha256.New, key)
	sum.Write([]byte(message))
	return sum.Sum(nil)
}

func (u *user) remembers(password string) bool {
	if u == nil {
		return false
	}
	known := u.known.Load()
	return known != nil && hmac.Equal(*known, mac(u.salt, password))
}

// compareHash is bcrypt's, unless a test counts its work.
var compareHash = bcrypt.CompareHashAndPassword

// verify spends the work of one hash of maxCost on every failure, so its time does not tell which names exist.
func (u *user) verify(password string, maxCost int) bool {
	if u.remembers(password) {
		return true
	}
	if u == nil || u.hash == nil || len(password) > MaxPasswordBytes {
		if maxCost > 0 {
			spend(maxCost)
		}
		return false
	}
	if compareHash(u.hash, []byte(password)) == nil {
		u.known.Store(new(mac(u.salt, password)))
		return true
	}
	// Each further cost doubles the work done so far, so the total equals one hash of maxCost.
	for cost := u.cost; cost < maxCost; cost++ {
		spend(cost)
	}
	return false
}

func spend(cost int) {
	_ = compareHash(fmt.Appendf(nil, "$2a$%02d$%s", cost, strings.Repeat(".", 53)), nil) // Only its work is wanted.
}

// newCookie marks a browser in which the user has signed in. It lets nobody in without the password.
func (u *user) newCookie() *http.Cookie {
	//nolint:gosec // It is no credential, and the console may be served over plain HTTP.
	return &http.Cookie{Name: cookieName, Value: u.sign(rand.Text()), Path: "/", MaxAge: cookieAge, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func (u *user) sign(browser string) string {
	return browser + "." + hex.EncodeToString(mac(u.cookieKey(), u.Name+" "+browser))
}

// browser returns the id in the request's cookie, if it was made for this user.
func (u *user) browser(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if u == nil || err != nil {
		return ""
	}
	if id, _, _ := strings.Cut(cookie.Value, "."); hmac.Equal([]byte(cookie.Value), []byte(u.sign(id))) {
		return id
	}
	return ""
}
