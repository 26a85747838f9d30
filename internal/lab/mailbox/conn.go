package mailbox

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/emersion/go-smtp"
)

type faultyListener struct {
	net.Listener
	mailbox *Mailbox
}

func (l faultyListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		var down bool
		l.mailbox.change(func() { l.mailbox.connections, down = l.mailbox.connections+1, l.mailbox.down })
		if !down {
			return &conn{Conn: accepted, mailbox: l.mailbox}, nil
		}
		_ = accepted.Close() // The client may have left first.
	}
}

// conn spoils the two replies that go-smtp writes without asking its backend.
type conn struct {
	net.Conn
	mailbox   *Mailbox
	greeted   bool
	served    bool // guarded by the mailbox
	recipient string
}

func (c *conn) Write(reply []byte) (int, error) {
	var fault Fault
	switch {
	case !c.greeted && bytes.HasPrefix(reply, []byte("220 ")):
		c.greeted, fault = true, cmp.Or(c.admit(), c.mailbox.take(AtGreeting, ""))
	case bytes.HasPrefix(reply, []byte("221 ")):
		c.leave() // A client that has its goodbye may connect again at once.
		return c.Conn.Write(reply)
	case bytes.HasPrefix(reply, []byte("354 ")):
		fault = c.mailbox.take(AtData, c.recipient)
	default:
		return c.Conn.Write(reply)
	}
	refusal, refused := errors.AsType[*smtp.SMTPError](c.mailbox.strike(fault, c))
	if !refused {
		return c.Conn.Write(reply)
	}
	_, err := fmt.Fprintf(c.Conn, "%d %s\r\n", refusal.Code, refusal.Message)
	// The server believes that it agreed, so the exchange cannot go on.
	return len(reply), errors.Join(err, c.Close())
}

// admit returns the refusal for a connection that is one too many.
func (c *conn) admit() (refusal Fault) {
	m := c.mailbox
	m.change(func() {
		if c.served = m.options.MaxConnections == 0 || m.served < m.options.MaxConnections; c.served {
			m.served++
		} else {
			m.faulted, refusal = m.faulted+1, Fault{Code: 421, Text: "4.7.0 Too many connections"}
		}
	})
	return refusal
}

func (c *conn) leave() {
	c.mailbox.change(func() {
		if c.served {
			c.served, c.mailbox.served = false, c.mailbox.served-1
		}
	})
}

func (c *conn) Close() error {
	c.leave()
	return c.Conn.Close()
}

func beneathTLS(client net.Conn) *conn {
	if encrypted, ok := client.(*tls.Conn); ok {
		client = encrypted.NetConn()
	}
	return client.(*conn)
}
