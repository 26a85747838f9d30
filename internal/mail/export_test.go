package mail

import "crypto/x509"

// Trust has the client trust that certificate alone.
func (c *Client) Trust(pem []byte) {
	c.roots = x509.NewCertPool()
	c.roots.AppendCertsFromPEM(pem)
}

// TreatAsRemote applies to a server on loopback the rules for any other.
func (c *Client) TreatAsRemote() { c.loopback = false }

// OnLoopback reports whether the client would go without TLS.
func (c *Client) OnLoopback() bool { return c.loopback }

var QueueID = queueID
