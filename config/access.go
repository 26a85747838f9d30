package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Right is something that a token may do.
type Right string

// The rights of a token.
const (
	MayOffer Right = "offer" // Offer notices.
	MayRead  Right = "read"  // Read and list them.
	MayAct   Right = "act"   // Cancel, resend and resolve them.
)

// Token is a named bearer token for the HTTP API, from the file that SENDONCE_CONFIG names.
type Token struct {
	Name   string
	Secret string
	May    []Right
	// Brands holds the only brands whose notices it may offer, read or act on. Empty is all.
	Brands []string
}

// User is a named user of the console, from the file that SENDONCE_CONFIG names.
type User struct {
	// Name is in lower case.
	Name string
	// Role is "admin" or "support".
	Role string
	// PasswordHash is a bcrypt hash.
	PasswordHash string
}

var (
	// A name may be an email address.
	holderPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]*$`)
	// The cost is bounded because every failed sign-in takes as long as the costliest hash.
	bcryptPattern = regexp.MustCompile(`^\$2[aby]\$(0[4-9]|1[0-4])\$[./A-Za-z0-9]{53}$`)
)

func (d *document) holder(e entry) string {
	if !holderPattern.MatchString(e.key) {
		d.refuse(e, "is not a valid name: it must be of a-z 0-9 . _ @ - and start with a letter or digit")
	}
	return e.key
}

func (d *document) token(e entry, c *Config, brands []entry) Token {
	token := Token{Name: d.holder(e)}
	rights := []string{string(MayOffer), string(MayRead), string(MayAct)}
	d.fields(e, d.entries(e), []field{
		{key: "token", required: true, read: setting{secret: true, read: into(&token.Secret, c.newSecret)}.load},
		{key: "may", required: true, list: true, read: into(&token.May, among[Right]("rights", rights))},
		{key: "brands", list: true, read: into(&token.Brands, among[string]("brands", keys(brands, true)))},
	})
	return token
}

// newSecret refuses a token that would give its holder another's rights.
func (c *Config) newSecret(value string) (string, error) {
	if i := slices.IndexFunc(c.Tokens, func(t Token) bool { return t.Secret == value }); i >= 0 {
		return "", errors.New("must differ from the token of " + c.Tokens[i].Name)
	}
	switch value {
	case c.APIToken:
		return "", errors.New("must differ from SENDONCE_API_TOKEN, which may do everything")
	case c.AdminPassword, c.SupportPassword:
		return "", errors.New("must differ from the console's passwords")
	}
	return oneLine(value)
}

func (d *document) user(e entry, c *Config) User {
	user := User{Name: d.holder(e)}
	if user.Name == "admin" && c.AdminPassword != "" || user.Name == "support" && c.SupportPassword != "" {
		d.refuse(e, "is also the user of SENDONCE_"+strings.ToUpper(user.Name)+"_PASSWORD; rename it, or unset that setting")
	}
	d.fields(e, d.entries(e), []field{
		{key: "role", required: true, read: into(&user.Role, role)},
		{key: "password_hash", required: true, read: setting{read: into(&user.PasswordHash, passwordHash)}.load},
	})
	return user
}

func role(value string) (string, error) {
	if name := strings.ToLower(value); name == "admin" || name == "support" {
		return name, nil
	}
	return "", errors.New("must be admin or support")
}

func passwordHash(value string) (string, error) {
	if !bcryptPattern.MatchString(value) {
		return "", errors.New("must be a bcrypt hash of 60 characters, with a cost from 4 to 14, that starts with $2y$, $2a$ or $2b$; " +
			"make one with `sendonce hash-password`, and keep a shell from expanding its $")
	}
	return value, nil
}
