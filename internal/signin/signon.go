package signin

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sendonce/sendonce/config"
)

// CallbackPath is where the provider sends people back to.
const CallbackPath = "/sign-on/callback"

const (
	// sessionAge is a working day. It is also how long someone whom the provider has removed may stay.
	sessionAge = 8 * time.Hour
	// flowAge is how long someone may spend at the provider.
	flowAge = 15 * time.Minute
)

// Why a sign-on fails.
var (
	ErrProviderDown = errors.New("the provider cannot be used")
	ErrStale        = errors.New("this browser has no such sign-on under way")
	ErrRefused      = errors.New("the provider did not vouch for anyone")
	ErrNoRole       = errors.New("sign_on gives this person no role")
)

// flow ties the provider's answer to the browser that asked.
type flow struct {
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
	Next     string `json:"next"`
}

// session holds the entry of sign_on that let the person in, and no role, so that an edit of the file counts at once.
type session struct {
	Name   string `json:"name"`
	Member string `json:"member"`
}

// SignOn lets people in by OpenID Connect's code flow. It stores nothing, so it works while the database is down.
type SignOn struct {
	// ConsoleURL is the one address at which a session is good.
	ConsoleURL string
	provider   provider
	flows      signedCookie[flow]
	sessions   signedCookie[session]
}

// NewSignOn returns nil if there is no issuer. It makes no request.
func NewSignOn(settings config.SignOn, publicURL string) (*SignOn, error) {
	if settings.Issuer == "" {
		return nil, nil //nolint:nilnil // Off is no error.
	}
	at := cmp.Or(settings.ConsoleURL, publicURL)
	if settings.ClientSecret == "" || at == "" {
		return nil, errors.New("single sign-on needs a client secret and the console's address")
	}
	salt := strings.Join([]string{"sendonce session", settings.Issuer, settings.ClientID, at}, " ")
	key, err := pbkdf2.Key(sha256.New, settings.ClientSecret, []byte(salt), cookieStretch, sha256.Size)
	if err != nil {
		return nil, fmt.Errorf("make the key of sessions: %w", err)
	}
	secure := strings.HasPrefix(at, "https:")
	return &SignOn{
		ConsoleURL: at,
		provider:   provider{settings: settings, redirectURL: at + CallbackPath, client: &http.Client{Timeout: providerTimeout}},
		flows:      newSignedCookie[flow]("sendonce_sign_on", flowAge, key, secure),
		sessions:   newSignedCookie[session]("sendonce_session", sessionAge, key, secure),
	}, nil
}

// Reach asks the provider about itself, as the first sign-on would.
func (s *SignOn) Reach(ctx context.Context) error {
	_, err := s.provider.discover(ctx)
	return err
}

// Begin returns the provider's address to send the browser to. Finish will return next.
func (s *SignOn) Begin(w http.ResponseWriter, r *http.Request, next string) (string, error) {
	known, err := s.provider.discover(r.Context())
	if err != nil {
		return "", err
	}
	begun := flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: next}
	s.flows.set(w, begun)
	return known.oauth.AuthCodeURL(begun.State, oidc.Nonce(begun.Nonce), oauth2.S256ChallengeOption(begun.Verifier)), nil
}

// Finish takes the provider's redirect, and starts a session. With ErrNoRole it still returns the person's name.
func (s *SignOn) Finish(w http.ResponseWriter, r *http.Request) (_ Identity, next string, _ error) {
	query := r.URL.Query()
	begun, ok := s.flows.get(r)
	if !ok || query.Get("state") != begun.State {
		return Identity{}, "", ErrStale
	}
	s.flows.clear(w)
	if query.Has("error") {
		return Identity{}, begun.Next, fmt.Errorf("%w: it said %.40q", ErrRefused, query.Get("error"))
	}
	who, err := s.provider.redeem(r.Context(), query.Get("code"), begun)
	if err != nil {
		return Identity{}, begun.Next, err
	}
	members := slices.Concat(s.provider.settings.Admin, s.provider.settings.Support)
	first := slices.IndexFunc(members, who.is)
	if first < 0 {
		s.SignOut(w)
		if who.Email != "" && !who.hasAddress() {
			return Identity{Name: who.name()}, begun.Next, fmt.Errorf("%w, and the provider has not verified their address", ErrNoRole)
		}
		return Identity{Name: who.name()}, begun.Next, ErrNoRole
	}
	started := session{Name: who.name(), Member: members[first]}
	s.sessions.set(w, started)
	return s.identity(started), begun.Next, nil
}

// Session returns whose session the request shows, if they still have a role. A nil SignOn knows nobody.
func (s *SignOn) Session(r *http.Request) (Identity, bool) {
	if s == nil {
		return Identity{}, false
	}
	held, ok := s.sessions.get(r)
	who := s.identity(held)
	return who, ok && who.Role != ""
}

func (s *SignOn) identity(of session) Identity {
	who := Identity{Name: of.Name, SignedOn: true}
	if slices.Contains(s.provider.settings.Admin, of.Member) {
		who.Role = "admin"
	} else if slices.Contains(s.provider.settings.Support, of.Member) {
		who.Role = "support"
	}
	return who
}

// SignOut takes the session from the browser.
func (s *SignOn) SignOut(w http.ResponseWriter) { s.sessions.clear(w) }
