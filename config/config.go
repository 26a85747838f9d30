// Package config reads sendonce's settings from the environment and an optional file, checks them, and
// explains each mistake. docs/reference/settings.md describes every setting, and docs/reference/config-file.md the file.
package config

import (
	"cmp"
	"errors"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap/zapcore"
)

// Config holds every setting. An optional one that is off has its zero value.
// It holds secrets, so never log it.
type Config struct {
	DatabaseURL string
	PollOnly    bool
	OutboxURL   string

	// Addr is host:port, as net.Listen takes it.
	Addr            string
	APIToken        string
	AdminPassword   string
	SupportPassword string
	MetricsToken    string
	SignOn          SignOn
	// PublicURL has no trailing slash.
	PublicURL string
	LogLevel  zapcore.Level

	// Gateway is a name such as "twilio" or "bird". Only that gateway's settings are checked.
	Gateway string
	Twilio  Twilio
	Bird    Bird
	// otherGateway holds, by name, the settings of a gateway that has no struct.
	otherGateway map[string]string

	// File is the path that SENDONCE_CONFIG names.
	File string
	// Tokens and Users come from the file. They add to APIToken and the two passwords.
	Tokens []Token
	Users  []User
	// fileErr holds the file's mistakes, where Load did not fail on them.
	fileErr error
	// Routes and Brands come from the file. The gateway settings above, if present, add a route and a brand named "default".
	Routes []Route
	Brands []Brand

	Attempts       int
	AttemptTimeout time.Duration
	Concurrency    int
	// Rate is sends a second. Zero is no limit.
	Rate           float64
	ReconcileEvery time.Duration
	Settle         time.Duration
	// AutoResends is how many times one customer's notice may be resent with no one asking, from 0 to 3.
	AutoResends int
	// CustomerLimit is the most messages that a brand sends one customer in 24 hours, and SameTextLimit the most with one text. Zero is no limit.
	CustomerLimit int
	SameTextLimit int
	// CanaryTo holds E.164 numbers that the shop owns.
	CanaryTo []string

	WebhookURL string
	// WebhookSecret is in the Standard Webhooks form: whsec_, then base64.
	WebhookSecret string
	// WebhookSecondSecret signs beside WebhookSecret during a rotation.
	WebhookSecondSecret string
	// WebhookEvents holds any of "notice", "outbox" and "reply", in that order.
	WebhookEvents []string

	ExpireAfter time.Duration
	// QuietHours is like "21:00-08:00", or empty.
	QuietHours string
	// TimeZone is an IANA name, or "auto" for the zone of each number.
	TimeZone string
	// Countries holds upper-case ISO 3166 codes.
	Countries []string
	// OnlyTo holds E.164 numbers, and email addresses in lower case. Unless it is empty, nobody else gets a text or a mail.
	OnlyTo []string
	// StopWords holds the shop's own words and phrases that opt out, as they were typed.
	StopWords []string
	Retain    time.Duration

	// Templates is the folder that SENDONCE_TEMPLATES names.
	Templates string
	// SMTPURL is smtp://user:password@host:port, or smtps://. It always has a port.
	SMTPURL string
	// EmailFrom is an address, perhaps with a name, for the brands that have none.
	EmailFrom string
	// EmailReplyTo is where answers go, for the brands that have no such address. If empty, they go to the sender.
	EmailReplyTo string
	SMTPTimeout  time.Duration
	// ShopifySecret signs Shopify's webhooks for the brand "default".
	ShopifySecret string
	// DailyLimit is for the brands that have none of their own. Zero is no limit.
	DailyLimit int

	PageCount           int
	PageAge             time.Duration
	PageWarnings        bool
	PagerDutyRoutingKey string
	PagerDutyEventsURL  string
}

// Twilio holds the TWILIO_ settings.
type Twilio struct {
	AccountSID string
	AuthToken  string
	APIKey     string
	APISecret  string
	// From is an E.164 number, a short code or an alphanumeric sender.
	From                string
	MessagingServiceSID string
	// BaseURL has no trailing slash.
	BaseURL string
}

// Bird holds the BIRD_ settings.
type Bird struct {
	APIKey string
	// From is an E.164 number, a short code or an alphanumeric sender.
	From string
	// BaseURL is empty for the host of the key's region.
	BaseURL string
}

// Need says which settings a command cannot do without. Combine needs with |.
type Need uint8

// What a command may need.
const (
	NeedDatabase Need = 1 << iota // DATABASE_URL.
	NeedGateway                   // The chosen gateway's credentials and sender.
)

// Load reads settings from environ, which is in the form of os.Environ. The error
// names every mistake, one to a line, and repeats no value.
//
// Without NeedGateway, a mistake in the file does not fail Load, so that an operator can always pause.
// The Config then holds nothing of the file, and its FileError says why.
func Load(environ []string, needs Need) (Config, error) {
	var c Config
	env := parseEnviron(environ)
	mistakes := misspelt(env)
	for _, section := range c.sections() {
		for _, s := range section.settings {
			// The section that chooses the gateway comes before the gateways' own.
			unused := section.gateway != "" && section.gateway != c.Gateway
			if err := s.loadFrom(env); err != nil && !unused {
				mistakes = append(mistakes, s.name+" "+err.Error())
			}
		}
	}
	if port := env["PORT"]; given(port) && !given(env["SENDONCE_ADDR"]) {
		if c.Addr = ":" + port; !isPort(port) {
			mistakes = append(mistakes, "PORT must be a number from 0 to 65535; or set SENDONCE_ADDR, which overrides it")
		}
	}
	mistakes = append(mistakes, c.relations(env, needs)...)
	mistakes = append(mistakes, c.signOnLacks(env)...)
	inFile, gatewayOptional := c.readFile(env, needs)
	if needs&NeedGateway != 0 {
		if !gatewayOptional {
			mistakes = append(mistakes, c.gatewayLacks(env)...)
		}
		mistakes = append(mistakes, inFile...)
		if len(inFile) == 0 && c.lacksEmailFrom(env) {
			mistakes = append(mistakes, "SENDONCE_EMAIL_FROM is required with SENDONCE_SMTP_URL, such as orders@acme.example, or else a brand's email_from")
		}
	} else if len(inFile) > 0 {
		c.Routes, c.Brands, c.Tokens, c.Users, c.fileErr = nil, nil, nil, nil, c.needMending(inFile)
		c.SignOn.Admin, c.SignOn.Support, c.SignOn.ConsoleURL = nil, nil, ""
	}
	if len(mistakes) > 0 {
		return Config{}, c.needMending(mistakes)
	}
	return c, nil
}

// FileError returns the file's mistakes, where Load did not fail on them. No service starts with them.
func (c Config) FileError() error { return c.fileErr }

func (c *Config) needMending(mistakes []string) error {
	pages := "docs/reference/settings.md"
	if c.File != "" {
		pages += " and docs/reference/config-file.md"
	}
	return errors.New("the settings need mending (see " + pages + "):\n  " + strings.Join(mistakes, "\n  "))
}

// parseEnviron lets the last of two equal names win, as os/exec does.
func parseEnviron(environ []string) map[string]string {
	env := make(map[string]string, len(environ))
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[trim(name)] = trim(value)
	}
	return env
}

// trim drops the line ends, byte order marks and invisible marks that files and pasting add.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func (s setting) load(value string) error {
	// Some env files, such as Docker's, keep the quotes that a shell would drop.
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		if s.secret && last > 1 {
			return errors.New("is wrapped in quotes, which may or may not be part of it; remove them")
		}
		value = trim(value[1:last])
	}
	value = cmp.Or(value, s.fallback)
	if value == "" || s.fallback == off && strings.EqualFold(value, off) {
		return nil
	}
	return s.read(value)
}
