package mailbox

import (
	"bytes"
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
	recipient string
}

func (c *conn) Write(reply []byte) (int, error) {
	var fault Fault
	switch {
	case !c.greeted && bytes.HasPrefix(reply, []byte("220 ")):
		c.greeted, fault = true, c.mailbox.take(AtGreeting, "")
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

func beneathTLS(client net.Conn) *conn {
	if encrypted, ok := client.(*tls.Conn); ok {
		client = encrypted.NetConn()
	}
	return client.(*conn)
}
