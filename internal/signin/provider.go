package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/sendonce/sendonce/config"
)

const (
	providerTimeout = 10 * time.Second
	// discoveryAge bounds how often visitors can make us ask the provider about itself.
	discoveryAge = time.Minute
	maxNameRunes = 100
)

// provider speaks OpenID Connect. It asks nothing until someone signs on, so that it may be down when the service starts.
type provider struct {
	settings    config.SignOn
	redirectURL string
	client      *http.Client
	asking      singleflight.Group
	known       atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	oauth oauth2.Config
	at    time.Time
}

func (p *provider) discover(ctx context.Context) (*discovery, error) {
	if known := p.known.Load(); known != nil && time.Since(known.at) < discoveryAge {
		return known, nil
	}
	// Others may wait for this answer, so it outlives the visitor who asked.
	_, err, _ := p.asking.Do("", func() (any, error) { return nil, p.rediscover(context.WithoutCancel(ctx)) })
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProviderDown, err)
	}
	return p.known.Load(), nil
}

func (p *provider) rediscover(ctx context.Context) error {
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer)
	if err != nil {
		return err
	}
	var offers struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := found.Claims(&offers); err != nil {
		return err
	}
	oauth := oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, RedirectURL: p.redirectURL,
		Endpoint: found.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}
	if oauth.Endpoint.AuthURL == "" || oauth.Endpoint.TokenURL == "" {
		return errors.New("it offers no code flow")
	}
	// The scope "groups" is not standard, so some providers need it and others refuse it.
	if p.wantsGroups() && slices.Contains(offers.Scopes, "groups") {
		oauth.Scopes = append(oauth.Scopes, "groups")
	}
	// Left to guess, the library would present a refused code twice.
	oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if slices.Contains(offers.AuthMethods, "client_secret_post") && !slices.Contains(offers.AuthMethods, "client_secret_basic") {
		oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	p.known.Store(&discovery{found, oauth, time.Now()})
	return nil
}

func (p *provider) wantsGroups() bool {
	return slices.ContainsFunc(slices.Concat(p.settings.Admin, p.settings.Support), func(member string) bool { return strings.HasPrefix(member, "group:") })
}

// redeem trades a code for the person to whom the provider gave it.
func (p *provider) redeem(ctx context.Context, code string, begun flow) (who person, _ error) {
	known, err := p.discover(ctx)
	if err != nil {
		return who, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := known.oauth.Exchange(ctx, code, oauth2.VerifierOption(begun.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of its answer may repeat the code or the secret.
		kind := ErrRefused
		if refusal.Response.StatusCode >= http.StatusInternalServerError {
			kind = ErrProviderDown
		}
		return who, fmt.Errorf("%w: it answered the code with %d %.40q", kind, refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return who, fmt.Errorf("%w: %w", ErrProviderDown, err)
	}
	signed, _ := token.Extra("id_token").(string) // Verify refuses an empty one.
	id, err := known.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, signed)
	if err == nil {
		err = id.Claims(&who)
	}
	switch {
	case err != nil:
		return who, fmt.Errorf("%w: %w", ErrRefused, err)
	case id.Nonce != begun.Nonce || who.Subject == "" || who.Party != "" && who.Party != p.settings.ClientID:
		return who, fmt.Errorf("%w: the ID token is not for this sign-on", ErrRefused)
	case known.UserInfoEndpoint() == "" || who.Verified != "" && (who.Groups != nil || !p.wantsGroups()):
		return who, nil
	}
	return known.complete(ctx, token, who)
}

// complete asks for what the ID token left out, as the standard lets it.
func (d *discovery) complete(ctx context.Context, token *oauth2.Token, who person) (person, error) {
	var more person
	info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err == nil {
		err = info.Claims(&more)
	}
	if err != nil {
		return who, fmt.Errorf("%w: read the user's details: %w", ErrProviderDown, err)
	}
	if more.Subject != who.Subject {
		return who, fmt.Errorf("%w: the user's details are another person's", ErrRefused)
	}
	// An address is verified only by the answer that holds it.
	if who.Verified == "" && more.Email != "" {
		who.Email, who.Verified = more.Email, more.Verified
	}
	who.Groups, who.Username = append(who.Groups, more.Groups...), cmp.Or(who.Username, more.Username)
	return who, nil
}

// person is what the provider says of someone.
type person struct {
	Subject  string  `json:"sub"`
	Party    string  `json:"azp"`
	Username string  `json:"preferred_username"`
	Email    string  `json:"email"`
	Verified literal `json:"email_verified"`
	Groups   groups  `json:"groups"`
}

// literal reads true and "true" alike, as providers send both.
type literal string

func (l *literal) UnmarshalJSON(text []byte) error {
	*l = literal(strings.Trim(string(text), `"`))
	return nil
}

// groups is a list, or with some providers one bare name.
type groups []string

func (g *groups) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(g))
}

func (p person) hasAddress() bool { return p.Verified == "true" && p.Email != "" }

// is reports whether an entry of sign_on names the person.
func (p person) is(member string) bool {
	if group, ok := strings.CutPrefix(member, "group:"); ok {
		return slices.Contains(p.Groups, group)
	}
	return p.hasAddress() && lowerASCII(member) == "email:"+lowerASCII(p.Email)
}

// lowerASCII leaves other letters alone, since Unicode would make the Kelvin sign a k.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, s)
}

// name is for histories. People may choose a name that is not verified, so the provider's id stands beside it.
func (p person) name() string {
	if p.hasAddress() {
		return printable(lowerASCII(p.Email))
	}
	return printable(cmp.Or(p.Username, p.Email, "user")) + " [" + printable(p.Subject) + "]"
}

func printable(s string) string {
	runes := slices.DeleteFunc([]rune(s), func(r rune) bool { return !unicode.IsPrint(r) })
	return string(runes[:min(len(runes), maxNameRunes)])
}
