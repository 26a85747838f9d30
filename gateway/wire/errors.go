package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"syscall"

	"github.com/sendonce/sendonce/gateway"
)

// unanswered classifies a round trip that got no answer. The words are ours,
// because Go's can quote a URL or bytes that the server sent.
func (c *Client) unanswered(ctx context.Context, err error, connected bool) *gateway.Error {
	if connected {
		return &gateway.Error{Class: gateway.Unknown, Detail: "no answer from " + c.provider + ": " + cause(ctx, err)}
	}
	return &gateway.Error{Class: gateway.Held, Detail: "could not connect to " + c.provider + ": " + cause(ctx, err)}
}

func cause(ctx context.Context, err error) string {
	var (
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
	)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return "the request was canceled"
	case errors.As(err, &dns):
		return "its name did not resolve"
	case ctx.Err() != nil, errors.As(err, &network) && network.Timeout():
		return "the request timed out"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.As(err, &certificate):
		return "its TLS certificate is not trusted"
	case errors.Is(err, syscall.EMFILE):
		return "this process has too many open files"
	default:
		return "the connection broke"
	}
}

// StillInDoubt turns the result of a lookup into that of a SendOnce that only looked:
// to look and not find is of class Unknown.
func StillInDoubt(receipt gateway.Receipt, err error) (gateway.Receipt, error) {
	if errors.Is(err, gateway.ErrNotFound) || errors.Is(err, gateway.ErrInconclusive) {
		return gateway.Receipt{}, &gateway.Error{Class: gateway.Unknown, Detail: err.Error()}
	}
	return receipt, err
}
