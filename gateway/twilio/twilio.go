// Package twilio sends texts through Twilio's Messages API.
//
// Twilio honours no idempotency key and stores no reference of ours. So a message
// in doubt is never posted again: it is looked for among its recipient's messages.
package twilio

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/twilio/twilio-go/client"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
	"github.com/sendonce/sendonce/gateway/wire"
)

const defaultBaseURL = "https://api.twilio.com"

// Config names a Twilio account. White space around a value is ignored.
type Config struct {
	AccountSID string
	// AuthToken checks callbacks, and authenticates requests unless an API key is set.
	AuthToken string
	// APIKey and APISecret are optional, and go together.
	APIKey    string
	APISecret string
	// From, MessagingServiceSID or both choose the sender.
	From                string
	MessagingServiceSID string
	// BaseURL is a regional host, such as https://api.dublin.ie1.twilio.com, or a simulator.
	// The default is https://api.twilio.com.
	BaseURL string
	// PublicURL is where Twilio reaches this service, and may have a path prefix.
	// Without it or AuthToken, no callbacks are asked for, and all are refused, as are replies by webhook.
	PublicURL string
}

// Client is one Twilio account. It is safe for concurrent use.
type Client struct {
	wire       *wire.Client
	accountSID string
	contract   gateway.Contract
	// sender is the part of a post's form that names our sender.
	sender string
	// Every request shares these headers, so nothing may change them.
	getHeader, postHeader http.Header
	// publicURL is empty when callbacks are off.
	publicURL string
	signer    signer
}

var (
	_ gateway.Gateway        = (*Client)(nil)
	_ gateway.CallbackReader = (*Client)(nil)
	_ gateway.RecentLister   = (*Client)(nil)
)

// New checks the settings, naming every mistake, and contacts nobody.
func New(config Config) (*Client, error) {
	config, err := config.clean()
	if err != nil {
		return nil, fmt.Errorf("twilio: %w", err)
	}
	credentials := config.AccountSID + ":" + config.AuthToken
	if config.APIKey != "" {
		credentials = config.APIKey + ":" + config.APISecret
	}
	header := http.Header{
		"Accept":        {"application/json"},
		"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))},
		"User-Agent":    {"sendonce twilio-go/" + client.LibraryVersion},
	}
	c := &Client{
		wire:       wire.New("Twilio", config.BaseURL),
		accountSID: config.AccountSID,
		contract:   gateway.Contract{Name: "twilio", Account: account(config), RewrittenPrefixes: adapter.RewrittenPrefixes(), Sender: loggedSender(config)},
		sender:     senderFields(config),
		getHeader:  header,
		postHeader: header.Clone(),
	}
	c.postHeader.Set("Content-Type", "application/x-www-form-urlencoded")
	// With an empty token as the key, anyone could sign.
	if config.PublicURL != "" && config.AuthToken != "" {
		c.publicURL, c.signer = config.PublicURL, newSigner(config.AuthToken, config.PublicURL)
	}
	return c, nil
}

// Contract implements gateway.Gateway. The account is its SID, followed by the
// region if the base URL names one other than us1.
func (c *Client) Contract() gateway.Contract { return c.contract }

func loggedSender(config Config) gateway.Sender {
	// Twilio also takes a messaging service as From, and logs the number that the service picked.
	if serviceSID.MatchString(config.From) {
		return gateway.Sender{Service: config.From}
	}
	return gateway.Sender{From: config.From, Service: config.MessagingServiceSID}
}

var (
	serviceSID   = regexp.MustCompile(`^MG[0-9a-fA-F]{32}$`)
	regionalHost = regexp.MustCompile(`^https://api\.[a-z-]+\.([a-z]{2}[0-9]+)\.twilio\.com$`)
	// retiredHost names a region without a city. Twilio closed these on 28 April 2026.
	retiredHost = regexp.MustCompile(`(?i)^https?://api\.(ie1|au1|br1|de1|jp1|sg1|us2)\.twilio\.com(:[0-9]+)?$`)
)

// account tells regions apart, because one region's log need not show another's messages.
func account(config Config) string {
	if host := regionalHost.FindStringSubmatch(config.BaseURL); host != nil && host[1] != "us1" {
		return config.AccountSID + "@" + host[1]
	}
	return config.AccountSID
}

func (config Config) clean() (Config, error) {
	var mistakes []error
	check := func(ok bool, mistake string) {
		if !ok {
			mistakes = append(mistakes, errors.New(mistake))
		}
	}
	token := func(name string, value *string) {
		*value = strings.TrimSpace(*value)
		check(*value == "" || adapter.IsToken(*value, ""), "the "+name+" must be letters and digits only")
	}
	token("account SID", &config.AccountSID)
	token("auth token", &config.AuthToken)
	token("API key", &config.APIKey)
	token("API secret", &config.APISecret)
	token("messaging service SID", &config.MessagingServiceSID)
	config.From = adapter.Sender(config.From)

	check(strings.HasPrefix(config.AccountSID, "AC"), "the account SID must start with AC")
	check((config.APIKey == "") == (config.APISecret == ""), "the API key and its secret go together")
	check(config.AuthToken != "" || config.APIKey != "", "an auth token or an API key is needed")
	check(config.From != "" || config.MessagingServiceSID != "", "a From number or a messaging service SID is needed")
	check(config.MessagingServiceSID == "" || strings.HasPrefix(config.MessagingServiceSID, "MG"),
		"the messaging service SID must start with MG")

	var baseErr, publicErr error
	config.BaseURL, baseErr = adapter.BaseURL("the base URL", cmp.Or(strings.TrimSpace(config.BaseURL), defaultBaseURL))
	check(!retiredHost.MatchString(config.BaseURL), "Twilio has retired the base URL's host, which always served the US region: "+
		"use https://api.twilio.com, or a host with a city such as https://api.dublin.ie1.twilio.com")
	if config.PublicURL = strings.TrimSpace(config.PublicURL); config.PublicURL != "" {
		config.PublicURL, publicErr = adapter.BaseURL("the public URL", config.PublicURL)
	}
	return config, errors.Join(append(mistakes, baseErr, publicErr)...)
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}
