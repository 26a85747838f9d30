// Package oidctest is an OpenID Connect provider on loopback. It is as strict as the standards allow:
// a code works once, for a minute, and only with its client, redirect URL and PKCE verifier.
package oidctest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The one client that the provider knows.
const (
	ClientID     = "sendonce"
	ClientSecret = "test client+secret"
)

const codeAge = time.Minute

// Claims are what the provider says of a person.
type Claims map[string]any

// Behaviour is how the provider treats those who come next.
type Behaviour struct {
	// Person is who signs in. Their claims override the ID token's own, such as nonce.
	Person Claims
	// UserInfo is what that endpoint says, beside sub.
	UserInfo Claims
	// Late is added to a code's age.
	Late time.Duration
	// WrongKey signs with a key that is not published.
	WrongKey bool
	Down     bool
}

type grant struct {
	Behaviour
	asked url.Values
	at    time.Time
}

// Provider is a running one.
type Provider struct {
	URL           string
	redirectURL   string
	key, wrongKey *ecdsa.PrivateKey

	mu     sync.Mutex
	now    Behaviour
	codes  map[string]grant
	tokens map[string]grant
}

// Start runs a provider, for a client with that redirect URL, until the test ends.
func Start(tb testing.TB, redirectURL string) *Provider {
	p := &Provider{redirectURL: redirectURL, codes: map[string]grant{}, tokens: map[string]grant{}}
	for _, key := range []**ecdsa.PrivateKey{&p.key, &p.wrongKey} {
		var err error
		*key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(tb, err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &p.key.PublicKey, Use: "sig"}}})
	})
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.token)
	mux.HandleFunc("GET /userinfo", p.userInfo)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.now.Down {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	p.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	tb.Cleanup(server.Close)
	return p
}

// Behave replaces the provider's behaviour.
func (p *Provider) Behave(b Behaviour) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now = b
}

func answer[Body Claims | jose.JSONWebKeySet](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that has left needs no answer.
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, Claims{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys",
		"response_types_supported": []string{"code"}, "subject_types_supported": []string{"public"},
		"id_token_signing_alg_values_supported": []jose.SignatureAlgorithm{jose.ES256}, "scopes_supported": []string{"openid", "email", "profile", "groups"},
	})
}

// authorize shows a page whose one link leads back to the client, so that a test can hold on to it.
func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	if asked.Get("client_id") != ClientID || asked.Get("redirect_uri") != p.redirectURL || asked.Get("response_type") != "code" ||
		asked.Get("code_challenge_method") != "S256" || asked.Get("state") == "" || asked.Get("nonce") == "" ||
		!slices.Contains(strings.Fields(asked.Get("scope")), "openid") {
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	p.codes[code] = grant{p.now, asked, time.Now()}
	back := p.redirectURL + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
	_, _ = fmt.Fprintf(w, `<!doctype html><title>Provider</title><a href="%s">Continue</a>`, html.EscapeString(back))
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != url.QueryEscape(ClientSecret) {
		answer(w, http.StatusUnauthorized, Claims{"error": "invalid_client"})
		return
	}
	code := r.PostFormValue("code")
	g, known := p.codes[code]
	delete(p.codes, code)
	if !known || time.Since(g.at)+g.Late > codeAge || r.PostFormValue("grant_type") != "authorization_code" || r.PostFormValue("redirect_uri") != p.redirectURL ||
		oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != g.asked.Get("code_challenge") {
		answer(w, http.StatusBadRequest, Claims{"error": "invalid_grant", "error_description": "no good: " + code})
		return
	}
	signed, err := p.idToken(g)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	access := rand.Text()
	p.tokens["Bearer "+access] = g
	answer(w, http.StatusOK, Claims{"access_token": access, "token_type": "Bearer", "expires_in": 300, "id_token": signed})
}

func (p *Provider) idToken(g grant) (string, error) {
	claims := Claims{"iss": p.URL, "aud": ClientID, "nonce": g.asked.Get("nonce"), "iat": time.Now().Unix(), "exp": time.Now().Add(5 * time.Minute).Unix()}
	maps.Copy(claims, g.Person)
	if !slices.Contains(strings.Fields(g.asked.Get("scope")), "groups") {
		delete(claims, "groups")
	}
	payload, err := json.Marshal(claims)
	if err != nil {
		return "", err
	}
	key := p.key
	if g.WrongKey {
		key = p.wrongKey
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	if err != nil {
		return "", err
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

func (p *Provider) userInfo(w http.ResponseWriter, r *http.Request) {
	g, known := p.tokens[r.Header.Get("Authorization")]
	if !known {
		answer(w, http.StatusUnauthorized, Claims{"error": "invalid_token"})
		return
	}
	claims := Claims{"sub": g.Person["sub"]}
	maps.Copy(claims, g.UserInfo)
	answer(w, http.StatusOK, claims)
}
