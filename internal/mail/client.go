// Package mail sends one mail at a time over SMTP, and says what a failure proves.
//
// A mail is in doubt only between its final dot and the reply. Every other failure proves that nothing was sent.
// Errors are *gateway.Error. They quote no word of the server's, because its refusals name the recipient.
package mail

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	// signInLimit bounds the way from the dial to the end of AUTH.
	signInLimit = 15 * time.Second
	// envelopeLimit bounds the way from there to the final dot. Giving up before the dot is safe.
	envelopeLimit = 30 * time.Second
)

// Config describes a mail server and who sends through it.
type Config struct {
	// URL is smtp://user:password@host:port, or smtps://.
	URL string
	// Timeout bounds the wait for the reply to the final dot, and every earlier wait too.
	Timeout time.Duration
	// From holds each brand's sender: an address, perhaps with a name.
	From map[string]string
	// ReplyTo holds the address to which each brand's customers answer, if it has one.
	ReplyTo map[string]string
}

// Client is safe for concurrent use. Each Session has a connection of its own.
type Client struct {
	host, address  string
	user, password string
	implicitTLS    bool
	// loopback is set if the URL names this machine, where nobody can listen in.
	loopback bool
	// roots is nil for the system's.
	roots            *x509.CertPool
	timeout          time.Duration
	senders, replyTo map[string]netmail.Address
	slots            slots
}

// New checks the configuration, and connects to nothing.
func New(config Config) (*Client, error) {
	server, err := url.Parse(config.URL)
	// The parser's own error would quote the password.
	if err != nil || server.Scheme != "smtp" && server.Scheme != "smtps" || server.Hostname() == "" {
		return nil, errors.New("the mail server's URL must look like smtp://user:password@host:587, or start with smtps://")
	}
	if config.Timeout <= 0 {
		return nil, errors.New("the mail server's timeout must be above zero")
	}
	c := &Client{
		host: server.Hostname(), user: server.User.Username(), implicitTLS: server.Scheme == "smtps",
		loopback: namesLoopback(server.Hostname()), timeout: config.Timeout,
	}
	c.password, _ = server.User.Password()
	c.address = net.JoinHostPort(c.host, cmp.Or(server.Port(), map[string]string{"smtp": "587", "smtps": "465"}[server.Scheme]))
	if c.senders, err = readAddresses("sender", config.From); err != nil {
		return nil, err
	}
	if c.replyTo, err = readAddresses("Reply-To", config.ReplyTo); err != nil {
		return nil, err
	}
	return c, nil
}

func readAddresses(what string, byBrand map[string]string) (map[string]netmail.Address, error) {
	addresses := map[string]netmail.Address{}
	for brand, typed := range byBrand {
		if typed == "" {
			continue
		}
		address, err := netmail.ParseAddress(typed)
		if err == nil {
			address.Address, err = withASCIIDomain(address.Address)
		}
		if err != nil {
			return nil, fmt.Errorf("the %s of the brand %s is not one email address", what, brand)
		}
		addresses[brand] = *address
	}
	return addresses, nil
}

// Server is the mail server's host and port.
func (c *Client) Server() string { return c.address }

// HasCredentials reports whether the URL names a user.
func (c *Client) HasCredentials() bool { return c.user != "" }

// HasSender reports whether the brand's mail has an address to come from.
func (c *Client) HasSender(brand string) bool {
	_, has := c.senders[brand]
	return has
}

func namesLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
