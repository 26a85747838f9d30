// Package mailbox is a real SMTP server that keeps what it receives and passes nothing on.
// It misbehaves on request, in the ways that mail servers do, and shares no code with the client.
package mailbox

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-smtp"

	"github.com/sendonce/sendonce/internal/lab/wake"
)

// From is a sender for settings that point at a mailbox, which takes any.
const From = "orders@shop.example"

const maxMailBytes = 4 << 20

// Security says how a client's connection is encrypted.
type Security int

// With either kind of TLS the certificate is self-signed, and valid for loopback.
const (
	Plain Security = iota
	// StartTLS refuses a mail until the connection has been upgraded.
	StartTLS
	// ImplicitTLS is TLS from the first byte, as on port 465.
	ImplicitTLS
)

// Options configures a Mailbox. The zero value takes any mail from anyone.
type Options struct {
	// User and Password are required of every client, if User is set.
	User, Password string
	// LoginOnly offers AUTH LOGIN in place of AUTH PLAIN.
	LoginOnly bool
	Security  Security
	// MaxConnections, if set, turns any further client away with 421, which counts as a fault. It needs a greeting in plain text.
	MaxConnections int
	// OnMail is called for each mail that is kept, before the reply. It may block and may call the Mailbox.
	OnMail func(Mail)
}

// Mailbox is safe for concurrent use.
type Mailbox struct {
	options     Options
	listener    net.Listener
	server      *smtp.Server
	certificate []byte
	closed      chan struct{}
	closeOnce   sync.Once

	changed wake.Signal

	mu          sync.Mutex
	mails       []Mail
	faults      []*Fault
	down        bool
	connections int
	served      int // how many connections have been greeted and not ended
	faulted     int
}

// Listen starts a mailbox at that address, such as 127.0.0.1:0.
func Listen(address string, options Options) (*Mailbox, error) {
	m := &Mailbox{options: options, closed: make(chan struct{})}
	m.server = smtp.NewServer(smtp.BackendFunc(m.newSession))
	m.server.Domain, m.server.ErrorLog, m.server.MaxMessageBytes = "mailbox.invalid", log.New(io.Discard, "", 0), maxMailBytes
	m.server.EnableSMTPUTF8, m.server.AllowInsecureAuth = true, options.Security == Plain
	var err error
	if options.Security != Plain {
		if m.server.TLSConfig, m.certificate, err = selfSigned(); err != nil {
			return nil, err
		}
	}
	if m.listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", address); err != nil {
		return nil, err
	}
	var served net.Listener = faultyListener{m.listener, m}
	if options.Security == ImplicitTLS {
		served = tls.NewListener(served, m.server.TLSConfig)
	}
	go func() { _ = m.server.Serve(served) }() // It fails only once the listener is closed.
	return m, nil
}

// Close hangs up on every client. What was received can still be read.
func (m *Mailbox) Close() {
	m.closeOnce.Do(func() {
		close(m.closed)
		_ = errors.Join(m.server.Close(), m.listener.Close()) // One of them finds the listener closed.
	})
}

// Addr is the address on which the mailbox listens.
func (m *Mailbox) Addr() net.Addr { return m.listener.Addr() }

// URL is the SENDONCE_SMTP_URL of this mailbox.
func (m *Mailbox) URL() string {
	u := url.URL{Scheme: "smtp", Host: m.Addr().String()}
	if m.options.Security == ImplicitTLS {
		u.Scheme = "smtps"
	}
	if m.options.User != "" {
		u.User = url.UserPassword(m.options.User, m.options.Password)
	}
	return u.String()
}

// CertificatePEM is what a client must trust. It is nil without TLS.
func (m *Mailbox) CertificatePEM() []byte { return m.certificate }

// Mails returns all that was received, oldest first.
func (m *Mailbox) Mails() []Mail {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.mails)
}

// To returns the mails whose envelope names that address, in any case.
func (m *Mailbox) To(address string) []Mail {
	return slices.DeleteFunc(m.Mails(), func(mail Mail) bool {
		return !slices.ContainsFunc(mail.To, func(to string) bool { return strings.EqualFold(to, address) })
	})
}

// Connections counts the clients that have called, also while the mailbox was down.
func (m *Mailbox) Connections() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.connections
}

// Await returns once done reports true. It asks again after each connection, fault and mail.
func (m *Mailbox) Await(ctx context.Context, done func() bool) error {
	return m.changed.Until(ctx, done)
}

// ServeHTTP answers with {"mails": […]}, narrowed by an optional ?to=.
func (m *Mailbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	mails := m.Mails()
	// A plus that was not escaped arrives as a space.
	if to := strings.ReplaceAll(strings.TrimSpace(r.URL.Query().Get("to")), " ", "+"); to != "" {
		mails = m.To(to)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string][]Mail{"mails": append([]Mail{}, mails...)}) // The reader has left.
}

// change runs under the lock, and wakes those who await.
func (m *Mailbox) change(apply func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	apply()
	m.changed.Notify()
}
