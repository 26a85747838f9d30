package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/gateway/twilio"
)

// providers lists the built-in gateways. The first is the default.
var providers = []gateway.Provider{
	twilio.Provider(),
	bird.Provider(),
}

// providerNamed returns the default for a name that it does not know, as a program's own Config may have none.
func providerNamed(name string) gateway.Provider {
	return providers[max(0, slices.IndexFunc(providers, func(p gateway.Provider) bool { return p.Name == name }))]
}

func gatewayName(value string) (string, error) {
	if name := strings.ToLower(value); providerNamed(name).Name == name {
		return name, nil
	}
	return "", errors.New("must be " + gatewayChoice(""))
}

// gatewayChoice is like "twilio or bird", with each name between quotes.
func gatewayChoice(quote string) string {
	var names []string
	for _, p := range providers {
		names = append(names, quote+p.Name+quote)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// account is where a Config or a Route keeps its gateway's settings.
type account struct {
	twilio *Twilio
	bird   *Bird
	others *map[string]string
}

func (c *Config) account() account { return account{&c.Twilio, &c.Bird, &c.otherGateway} }
func (r *Route) account() account  { return account{&r.Twilio, &r.Bird, &r.otherGateway} }

// exported returns the exported struct field that holds a setting. It is nil for any other gateway's, which are kept in a map.
func (a account) exported(name string) *string {
	return map[string]*string{
		"TWILIO_ACCOUNT_SID": &a.twilio.AccountSID, "TWILIO_AUTH_TOKEN": &a.twilio.AuthToken,
		"TWILIO_API_KEY": &a.twilio.APIKey, "TWILIO_API_SECRET": &a.twilio.APISecret,
		"TWILIO_FROM": &a.twilio.From, "TWILIO_MESSAGING_SERVICE_SID": &a.twilio.MessagingServiceSID, "TWILIO_BASE_URL": &a.twilio.BaseURL,
		"BIRD_API_KEY": &a.bird.APIKey, "BIRD_FROM": &a.bird.From, "BIRD_BASE_URL": &a.bird.BaseURL,
	}[name]
}

func (a account) get(name string) string {
	if field := a.exported(name); field != nil {
		return *field
	}
	return (*a.others)[name]
}

// set copies the map before it writes, because copies of a Config or a Route share that map.
func (a account) set(name, value string) {
	if field := a.exported(name); field != nil {
		*field = value
		return
	}
	others := map[string]string{}
	maps.Copy(others, *a.others)
	others[name], *a.others = value, others
}

// settings reads the provider's settings into the account.
func (a account) settings(p gateway.Provider) (settings []setting) {
	for _, s := range p.Settings {
		settings = append(settings, setting{
			name: s.Name, fallback: s.Default, secret: s.Secret, meaning: s.Meaning, advice: s.Advice,
			read: func(typed string) error {
				value, err := readGatewaySetting(s, typed)
				if err == nil {
					a.set(s.Name, value)
				}
				return err
			},
		})
	}
	return settings
}

func readGatewaySetting(s gateway.Setting, typed string) (string, error) {
	if s.Check != nil {
		if err := s.Check(typed); err != nil {
			return "", err
		}
	}
	if s.Role == gateway.RoleFrom {
		return sender(typed)
	}
	if s.Role == gateway.RoleBaseURL {
		return baseURL(typed)
	}
	return oneLine(typed)
}

func (c *Config) gatewaySections() (sections []section) {
	for _, p := range providers {
		sections = append(sections, section{title: p.Title, gateway: p.Name, settings: c.account().settings(p)})
	}
	return sections
}
