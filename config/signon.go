package config

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SignOn holds the settings of single sign-on by OpenID Connect. It is off while Issuer is empty.
type SignOn struct {
	// Issuer is as it was typed, because a trailing slash is part of it.
	Issuer       string
	ClientID     string
	ClientSecret string
	// Admin and Support are from the file. Each entry is "group:" and a group's name, or "email:" and an address.
	Admin   []string
	Support []string
	// ConsoleURL comes from the file. It is for a console that is not at PublicURL.
	ConsoleURL string
}

func (c *Config) signOn() []setting {
	return []setting{{
		name: "SENDONCE_OIDC_ISSUER", fallback: off, read: into(&c.SignOn.Issuer, issuer),
		meaning: "The provider of [single sign-on](../operate/sign-on.md#single-sign-on).",
		advice:  "Write it exactly as the provider does, with or without its last slash.",
	}, {
		name: "SENDONCE_OIDC_CLIENT_ID", read: into(&c.SignOn.ClientID, oneLine),
		meaning: "The id under which that provider knows sendonce.",
	}, {
		name: "SENDONCE_OIDC_CLIENT_SECRET", secret: true, read: into(&c.SignOn.ClientSecret, oneLine),
		meaning: "The secret of that client.",
		advice:  "It signs sessions, so whoever has it can act as an admin.",
	}}
}

func issuer(value string) (string, error) {
	if _, err := baseURL(value); err != nil {
		return "", err
	}
	u, _ := url.Parse(value)               // baseURL has parsed it.
	ip, _ := netip.ParseAddr(u.Hostname()) // A name is not loopback.
	if u.Scheme != "https" && !ip.IsLoopback() && u.Hostname() != "localhost" {
		return "", errors.New("must start with https://, or anyone on the way could pose as the provider")
	}
	return value, nil
}

// signOnLacks names what the environment must add to an issuer.
func (c *Config) signOnLacks(env map[string]string) (mistakes []string) {
	if c.SignOn.Issuer == "" {
		return nil
	}
	for _, name := range []string{"SENDONCE_OIDC_CLIENT_ID", "SENDONCE_OIDC_CLIENT_SECRET"} {
		if !isSet(env, name) {
			mistakes = append(mistakes, name+" is required with SENDONCE_OIDC_ISSUER")
		}
	}
	if c.File == "" {
		mistakes = append(mistakes, "SENDONCE_CONFIG is required with SENDONCE_OIDC_ISSUER: its key sign_on says who may sign on")
	}
	return mistakes
}

// signOn reads the file's sign_on section.
func (d *document) signOn(of entry, entries []entry, c *Config) {
	before := len(d.mistakes)
	roles := map[string]*[]string{"admin": &c.SignOn.Admin, "support": &c.SignOn.Support}
	for _, e := range entries {
		switch {
		case roles[e.key] != nil:
			*roles[e.key] = d.members(e)
		case e.key == "console_url":
			d.read(e, field{read: into(&c.SignOn.ConsoleURL, baseURL)})
		default:
			d.refuse(e, "is not a key here; the keys are admin, support, console_url")
		}
	}
	if c.SignOn.Issuer == "" || len(d.mistakes) > before {
		return
	}
	if len(c.SignOn.Admin)+len(c.SignOn.Support) == 0 {
		d.refuse(of, "needs the key admin or support, or nobody could sign on by SENDONCE_OIDC_ISSUER")
	}
	if u, err := url.Parse(cmp.Or(c.SignOn.ConsoleURL, c.PublicURL)); err != nil || u.Host == "" || u.Path != "" {
		d.refuse(of, "needs the key console_url, or else SENDONCE_PUBLIC_URL, to be the console's address, with no path")
	}
}

// members keeps each item of a YAML list whole, because a directory's group has commas in its name.
func (d *document) members(e entry) (members []string) {
	nodes, isList := items(e.value), e.value.Kind == yaml.SequenceNode
	if len(nodes) == 0 {
		d.refuse(e, "is empty")
	}
	for _, e.value = range nodes {
		d.read(e, field{read: func(value string) error {
			written := []string{value}
			if !isList {
				if strings.Contains(value, "=") {
					return errors.New(`must be a list, like ["cn=support,dc=example"], to hold a name with = in it`)
				}
				written = strings.Split(value, ",")
			}
			for _, one := range written {
				read, err := member(trim(one))
				if err != nil {
					return err
				}
				members = append(members, read)
			}
			return nil
		}})
	}
	return members
}

// member reads an item as an address or as a group, never both. Anyone who may create groups could name one like an admin's address.
func member(written string) (string, error) {
	group, marked := strings.CutPrefix(written, "group:")
	switch {
	case group == "":
		return "", errors.New("has an empty item")
	case marked || !strings.Contains(written, "@"):
		return "group:" + group, nil
	case strings.HasPrefix(written, "@") || strings.ContainsAny(written, "*, <"):
		return "", errors.New("has an item that is not one whole address; there are no patterns, so list a group for many people")
	}
	return "email:" + written, nil
}
