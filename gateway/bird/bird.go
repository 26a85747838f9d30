// Package bird sends texts through Bird's SMS API.
//
// Bird honours idempotency keys, so a message in doubt that its log lacks can be posted
// again, except after a 5xx or a 499. Each message carries a tag made from its key, by which it is looked up.
package bird

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
	"github.com/sendonce/sendonce/gateway/wire"
)

const (
	messagesPath = "/v1/sms/messages"
	// keyLifetime leaves a margin under Bird's three hours, which it calls a default.
	keyLifetime = 150 * time.Minute
)

var apiKeyPattern = regexp.MustCompile(`^bk_([a-z]{2}[0-9]+)_[!-~]+$`)

// Config names a Bird workspace. White space around a value is ignored.
type Config struct {
	// APIKey reads bk_<region>_<token>. It must be allowed to send and to read messages.
	// If it may also read its workspace, a later key can look up its attempts.
	APIKey string
	// From is a phone number, a short code or an alphanumeric sender.
	From string
	// BaseURL defaults to https://<region>.platform.bird.com, with the key's region.
	BaseURL string
}

// Client is one Bird workspace. It is safe for concurrent use.
type Client struct {
	wire    *wire.Client
	account string
	from    string
	// Every read shares this header, so nothing may change it.
	header http.Header
	// Both are nil until Identify has had such an answer.
	workspace        atomic.Pointer[string]
	workspaceRefused atomic.Pointer[refusedRead]
}

var (
	_ gateway.Gateway      = (*Client)(nil)
	_ gateway.Identifier   = (*Client)(nil)
	_ gateway.RecentLister = (*Client)(nil)
)

// New checks the settings, naming every mistake, and contacts nobody.
func New(config Config) (*Client, error) {
	config, region, err := config.clean()
	if err != nil {
		return nil, fmt.Errorf("bird: %w", err)
	}
	return &Client{
		wire:    wire.New("Bird", config.BaseURL),
		account: region + "-" + digest(config.APIKey)[:12],
		from:    config.From,
		header: http.Header{
			"Accept":        {"application/json"},
			"Authorization": {"Bearer " + config.APIKey},
			"User-Agent":    {"sendonce"},
		},
	}, nil
}

// Contract implements gateway.Gateway. An API key does not name its workspace, so the account
// is the region and a short digest of the key. The workspace is empty until Identify has read it.
func (c *Client) Contract() gateway.Contract {
	contract := gateway.Contract{Name: "bird", Account: c.account, KeyLifetime: keyLifetime, Sender: gateway.Sender{From: c.from}}
	if workspace := c.workspace.Load(); workspace != nil {
		contract.Workspace = *workspace
	}
	return contract
}

func (config Config) clean() (_ Config, region string, _ error) {
	var keyErr, fromErr, urlErr error
	config.APIKey = strings.TrimSpace(config.APIKey)
	if parts := apiKeyPattern.FindStringSubmatch(config.APIKey); parts != nil {
		region = parts[1]
	} else {
		keyErr = errors.New("the API key must read bk_<region>_<token>, such as bk_eu1_…")
	}
	if config.From = adapter.Sender(config.From); config.From == "" {
		fromErr = errors.New("a From number or name is needed")
	}
	config.BaseURL, urlErr = adapter.BaseURL("the base URL",
		cmp.Or(strings.TrimSpace(config.BaseURL), "https://"+region+".platform.bird.com"))
	return config, region, errors.Join(keyErr, fromErr, urlErr)
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
