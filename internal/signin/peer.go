package signin

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// sharedSpace is where carriers and clusters put their own machines.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// inside reports whether a peer is on a private network. One with no address came by a Unix socket.
func inside(peer netip.Addr) bool {
	return !peer.IsValid() || peer.IsLoopback() || peer.IsPrivate() || peer.IsLinkLocalUnicast() || sharedSpace.Contains(peer)
}

// proxyMarks are parts of the names of the headers that proxies add, such as X-Forwarded-For and CF-Connecting-IP.
var proxyMarks = []string{"forwarded", "real-ip", "client-ip", "connecting-ip", "external-address"}

// FromInside reports whether the request came from a private peer, and shows no sign of a proxy.
func FromInside(r *http.Request) bool {
	for name := range r.Header {
		if name = strings.ToLower(name); name == "via" || slices.ContainsFunc(proxyMarks, func(mark string) bool { return strings.Contains(name, mark) }) {
			return false
		}
	}
	// Unless told to, nginx adds no header, but it has long spoken HTTP/1.0 to its upstream.
	return r.ProtoAtLeast(1, 1) && inside(parseAddress(r.RemoteAddr))
}
