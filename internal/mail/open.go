package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/textproto"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// quitLimit is short, because the goodbye decides nothing.
const quitLimit = time.Second

var (
	errNoStartTLS  = errors.New("it offers no STARTTLS, and only a server on loopback may be used without")
	errNoMechanism = errors.New("it offers neither AUTH PLAIN nor AUTH LOGIN")
)

// Session is a connection that is ready for one mail.
type Session struct {
	// Encrypted and SignedIn say how far the server went. One that offers no AUTH is not signed in to.
	Encrypted, SignedIn bool

	client *Client
	socket net.Conn
	smtp   *smtp.Client
	// sound is set while the server awaits a command. At any other time, a QUIT could end half a mail.
	sound bool
	// others is how many sessions were open when this one began, and failure is Send's error. Close passes both to slots.free.
	others  int
	failure error
	closed  sync.Once
}

// Open connects and signs in, but begins no mail, so every error has the class gateway.Held. The caller closes the session.
// Where the server takes no more connections, it waits for one of ours to end.
func (c *Client) Open(ctx context.Context) (*Session, error) {
	for {
		others, err := c.slots.take(ctx)
		if err != nil {
			return nil, beforeDot(ctx, atConnection, err)
		}
		s, err := c.connect(ctx)
		if err == nil {
			s.others = others
			return s, nil
		}
		if crowded := c.slots.free(err, others); !crowded {
			return nil, err
		}
	}
}

func (c *Client) connect(ctx context.Context) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, min(c.timeout, signInLimit))
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", c.address)
	if err != nil {
		return nil, beforeDot(ctx, atConnection, err)
	}
	s := &Session{client: c, socket: socket}
	// The library takes no context, so only closing the socket interrupts it.
	release := context.AfterFunc(ctx, s.hangUp)
	at, err := s.signIn(ctx)
	if !release() || err != nil {
		s.hangUp()
		return nil, beforeDot(ctx, at, err)
	}
	s.sound = true
	return s, nil
}

func (s *Session) signIn(ctx context.Context) (at step, err error) {
	c := s.client
	conn, secure := s.socket, &tls.Config{ServerName: c.host, RootCAs: c.roots}
	if !c.implicitTLS {
		if err := s.greet(conn); err != nil {
			return atGreeting, err
		}
		local := c.loopback && conn.RemoteAddr().(*net.TCPAddr).IP.IsLoopback()
		if offered, _ := s.smtp.Extension("STARTTLS"); !offered && local {
			return atSignIn, s.authenticate()
		} else if !offered {
			return atEncryption, errNoStartTLS
		}
		if err := askForTLS(conn); err != nil {
			return atEncryption, err
		}
		// On loopback even plain text is allowed, and a local relay's certificate can seldom be verified.
		secure.InsecureSkipVerify = local
	}
	encrypted := tls.Client(conn, secure)
	if err := encrypted.HandshakeContext(ctx); err != nil {
		return atEncryption, err
	}
	if conn, s.Encrypted = encrypted, true; !c.implicitTLS {
		conn = upgraded{encrypted, io.MultiReader(strings.NewReader("220 \r\n"), encrypted)}
	}
	if err := s.greet(conn); err != nil {
		return atGreeting, err
	}
	return atSignIn, s.authenticate()
}

// greet names us by our address, which is always allowed and gives away no host's name.
func (s *Session) greet(conn net.Conn) error {
	ip := s.socket.LocalAddr().(*net.TCPAddr).IP
	name := "[" + ip.String() + "]"
	if ip.To4() == nil {
		name = "[IPv6:" + ip.String() + "]"
	}
	s.smtp = smtp.NewClient(conn)
	// Our own timeouts end each wait, so the library's is set beyond them.
	s.smtp.SubmissionTimeout = s.client.timeout + time.Minute
	return s.smtp.Hello(name)
}

// askForTLS stands in for the library's STARTTLS, which always greets as localhost, and cannot go on without TLS.
func askForTLS(conn net.Conn) error {
	text := textproto.NewConn(conn)
	if err := text.PrintfLine("STARTTLS"); err != nil {
		return err
	}
	_, _, err := text.ReadResponse(220)
	if refusal, ok := errors.AsType[*textproto.Error](err); ok {
		return &smtp.SMTPError{Code: refusal.Code}
	}
	return err
}

// upgraded is a connection after STARTTLS. It repeats the greeting, which the library expects and the server does not send again.
type upgraded struct {
	net.Conn
	reader io.Reader
}

func (u upgraded) Read(into []byte) (int, error) { return u.reader.Read(into) }

func (s *Session) authenticate() (err error) {
	c := s.client
	switch offered, _ := s.smtp.Extension("AUTH"); {
	case c.user == "" || !offered:
		return nil
	case s.smtp.SupportsAuth(sasl.Plain):
		err = s.smtp.Auth(sasl.NewPlainClient("", c.user, c.password))
	case s.smtp.SupportsAuth(sasl.Login):
		err = s.smtp.Auth(sasl.NewLoginClient(c.user, c.password))
	default:
		err = errNoMechanism
	}
	s.SignedIn = err == nil
	return err
}

// Close ends the session. Nothing that happens now changes what became of its mail.
func (s *Session) Close() {
	defer s.closed.Do(func() { s.client.slots.free(s.failure, s.others) })
	defer s.hangUp()
	if s.sound {
		defer time.AfterFunc(quitLimit, s.hangUp).Stop()
		_ = s.smtp.Quit()
	}
}

func (s *Session) hangUp() { _ = s.socket.Close() } // It may be closed already.
