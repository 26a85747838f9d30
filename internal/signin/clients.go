package signin

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxClients bounds the memory of a table.
	maxClients = 10_000
	// maxWaiting bounds the requests that wait for one turn.
	maxWaiting = 64
	// evictionSample is how many clients are looked at to choose one to forget.
	evictionSample = 16
)

// turn is a lock with a bounded queue.
type turn struct {
	held    chan struct{}
	waiting atomic.Int32
}

func newTurn() *turn { return &turn{held: make(chan struct{}, 1)} }

func (t *turn) take(ctx context.Context) bool {
	defer t.waiting.Add(-1)
	if t.waiting.Add(1) > maxWaiting {
		return false
	}
	select {
	case t.held <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// leave returns at once, and lets the next in after the pause.
func (t *turn) leave(pause time.Duration) {
	if pause == 0 {
		<-t.held
		return
	}
	time.AfterFunc(pause, func() { <-t.held })
}

// client is something that failures count against.
type client struct {
	turn     *turn
	failures *rate.Limiter
	signedIn atomic.Bool
}

func (c *client) throttled() bool { return c.failures.Tokens() < 1 }

func (c *client) fail() { c.failures.Allow() }

// worth orders clients by the harm of forgetting them.
func (c *client) worth() int {
	switch {
	case c.signedIn.Load():
		return 2
	case c.throttled():
		return 1
	}
	return 0
}

// table keys its clients by digest, because a name can be as long as a header.
type table struct {
	mu      sync.Mutex
	clients map[[sha256.Size]byte]*client
}

func newTable() *table { return &table{clients: map[[sha256.Size]byte]*client{}} }

func (t *table) get(failures int, refill time.Duration, key ...string) *client {
	digest := sha256.Sum256([]byte(strings.Join(key, " ")))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clients[digest] == nil {
		if len(t.clients) >= maxClients {
			t.forgetOne()
		}
		t.clients[digest] = &client{turn: newTurn(), failures: rate.NewLimiter(rate.Every(refill), failures)}
	}
	return t.clients[digest]
}

// forgetOne relies on a map's random order for its sample.
func (t *table) forgetOne() {
	var least [sha256.Size]byte
	seen := 0
	for key, c := range t.clients {
		if seen == 0 || c.worth() < t.clients[least].worth() {
			least = key
		}
		if seen++; seen == evictionSample {
			break
		}
	}
	delete(t.clients, least)
}

// address names where a request came from. A loopback or private peer may be a proxy, which
// appends its own peer to X-Forwarded-For. Whatever stands before a public address there may be forged.
func address(r *http.Request) string {
	from := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before := parseAddress(strings.TrimSpace(hop))
		if !inside(from) || !before.IsValid() {
			break
		}
		from = before
	}
	if from.Is6() {
		return netip.PrefixFrom(from, 64).Masked().String() // One subscriber has a whole /64.
	}
	return from.String()
}

func parseAddress(written string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(written); err == nil {
		return withPort.Addr().Unmap()
	}
	bare, _ := netip.ParseAddr(written) // The zero Addr is not valid.
	return bare.Unmap()
}
