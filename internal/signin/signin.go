// Package signin says who is at the console: by single sign-on, or by Basic credentials, at which it throttles guesses.
//
// Failures count against a client: one name at one address, or one browser that has signed in before and
// shows the cookie it got then. So a stranger's failures never count against a browser, or against another address.
package signin

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/sendonce/sendonce/config"
)

// Limits on failures: how many may come at once, and how often one more may.
const (
	clientFailures, clientRefill   = 10, 10 * time.Second
	addressFailures, addressRefill = 50, 2 * time.Second
)

const (
	// throttledPause follows each refusal of a throttled client. A client that has signed in is
	// still let in with its password, so this is what bounds the guesses of a stranger who shares its address.
	throttledPause = 500 * time.Millisecond
	// failurePause bounds the guesses of all addresses together, which may be forged.
	failurePause = 50 * time.Millisecond
	// patience is the longest that a request waits for its turns.
	patience = 10 * time.Second
)

// RetryAfter is when a throttled client may try again.
const RetryAfter = clientRefill

// Why a request is not let in.
var (
	ErrWrong     = errors.New("the name or the password is wrong")
	ErrThrottled = errors.New("too many sign-ins have failed")
)

// Identity is who has signed in.
type Identity struct {
	Name, Role string
	// SignedOn is set for someone who came by single sign-on, and so can sign out.
	SignedOn bool
}

// Checker knows the users, and the recent failures in this process.
type Checker struct {
	users   map[string]*user
	clients *table
	// One hash is checked at a time for strangers, and one for known browsers, which a flood must not hold up.
	strangers, browsers *turn
	// maxCost is that of the costliest hash, or zero if there is none.
	maxCost int
}

// New takes the passwords of admin and support, of which an empty one is off, and the named users.
func New(adminPassword, supportPassword string, named []config.User) (*Checker, error) {
	c := &Checker{users: map[string]*user{}, clients: newTable(), strangers: newTurn(), browsers: newTurn()}
	for name, password := range map[string]string{"admin": adminPassword, "support": supportPassword} {
		if password != "" {
			c.users[name] = plainUser(name, password)
		}
	}
	for _, one := range named {
		u, err := hashedUser(one)
		if err != nil {
			return nil, err
		}
		c.users[one.Name], c.maxCost = u, max(c.maxCost, u.cost)
	}
	return c, nil
}

// Off reports whether nobody can sign in.
func (c *Checker) Off() bool { return len(c.users) == 0 }

// Check returns who made the request, or else ErrWrong or ErrThrottled. It may set the browser's cookie.
func (c *Checker) Check(w http.ResponseWriter, r *http.Request) (Identity, error) {
	name, password, given := r.BasicAuth()
	if !given {
		return Identity{}, ErrWrong // A browser always asks once without, so this is no failure.
	}
	// A phone's keyboard capitalizes the name, and adds a space to it.
	name = strings.ToLower(strings.TrimSpace(name))
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()

	u := c.users[name]
	browser := u.browser(r)
	var err error
	if browser != "" {
		err = c.try(ctx, u, password, c.clients.get(clientFailures, clientRefill, "browser", browser), nil)
	} else {
		from := address(r)
		err = c.try(ctx, u, password,
			c.clients.get(clientFailures, clientRefill, "name", from, name), c.clients.get(addressFailures, addressRefill, "address", from))
	}
	if err != nil {
		return Identity{}, err
	}
	if browser == "" {
		http.SetCookie(w, u.newCookie())
	}
	return u.Identity, nil
}

// try takes one client's requests in turn, so that guesses in parallel count as they would in a row,
// and a page's many first requests cost one hash. For a known browser, from is nil: its failures count against no address.
func (c *Checker) try(ctx context.Context, u *user, password string, who, from *client) error {
	if !who.turn.take(ctx) {
		return ErrThrottled
	}
	// Only a known client gets this quick answer. For any other it would be a way to guess with no limit.
	if (from == nil || who.signedIn.Load()) && u.remembers(password) {
		who.turn.leave(0)
		return nil
	}
	err := ErrThrottled
	if !who.throttled() {
		err = c.verifyInTurn(ctx, u, password, from)
	}
	var pause time.Duration
	switch {
	case err == nil:
		who.signedIn.Store(true)
	case errors.Is(err, ErrWrong):
		who.fail()
	default:
		pause = throttledPause
	}
	who.turn.leave(pause)
	return err
}

// verifyInTurn lets each address wait with one request, so that one address cannot crowd out the others.
func (c *Checker) verifyInTurn(ctx context.Context, u *user, password string, from *client) error {
	hasher := c.browsers
	if from != nil {
		if !from.turn.take(ctx) {
			return ErrThrottled
		}
		defer from.turn.leave(0)
		if hasher = c.strangers; from.throttled() {
			return ErrThrottled
		}
	}
	if !hasher.take(ctx) {
		return ErrThrottled
	}
	if u.verify(password, c.maxCost) {
		hasher.leave(0)
		return nil
	}
	if hasher.leave(failurePause); from != nil {
		from.fail()
	}
	return ErrWrong
}
