package signin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/sendonce/sendonce/config"
)

const right = "correct horse"

// desk is a Checker on a fake clock, which counts bcrypt's rounds.
type desk struct {
	*Checker
	named  []config.User
	rounds atomic.Int64
}

func atDesk(t *testing.T, test func(t *testing.T, d *desk)) {
	d := &desk{}
	for i, version := range []string{"2a", "2b", "2y"} {
		hash, err := bcrypt.GenerateFromPassword([]byte(right), bcrypt.MinCost+i)
		require.NoError(t, err)
		d.named = append(d.named, config.User{Name: "desk-" + version, Role: "support", PasswordHash: "$" + version + string(hash[3:])})
	}
	compareHash = func(hash, password []byte) error {
		err := bcrypt.CompareHashAndPassword(hash, password)
		if err != nil {
			assert.ErrorIs(t, err, bcrypt.ErrMismatchedHashAndPassword, "a hash that cannot be read takes no time")
		}
		cost, _ := bcrypt.Cost(hash)
		d.rounds.Add(1 << cost)
		return err
	}
	defer func() { compareHash = bcrypt.CompareHashAndPassword }()
	synctest.Test(t, func(t *testing.T) {
		d.restart(t)
		test(t, d)
	})
}

func (d *desk) restart(t *testing.T) {
	var err error
	d.Checker, err = New("admin's", "", d.named)
	require.NoError(t, err)
}

func (d *desk) visit(from, name, password string, cookies ...*http.Cookie) ([]*http.Cookie, error) {
	request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.RemoteAddr = from + ":4000"
	request.SetBasicAuth(name, password)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	_, err := d.Check(answer, request)
	return answer.Result().Cookies(), err
}

func (d *desk) try(from, name, password string, cookies ...*http.Cookie) error {
	_, err := d.visit(from, name, password, cookies...)
	return err
}

func atOnce(times int, do func(i int)) {
	var all sync.WaitGroup
	for i := range times {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestAPasswordIsHashedOnceHoweverManyRequestsCarryIt(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		for _, name := range []string{"desk-2a", "desk-2b", "Desk-2y "} {
			atOnce(30, func(i int) { assert.NoError(t, d.try(fmt.Sprint("192.0.2.", i%2), name, right)) })
		}
		require.EqualValues(t, 1<<4+1<<5+1<<6, d.rounds.Load())
	})
}

func TestEveryFailureTakesTheSameWork(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		require.NoError(t, d.try("192.0.2.1", "desk-2a", right))
		for _, name := range []string{"desk-2a", "desk-2b", "desk-2y", "admin", "support", "nobody"} {
			for _, password := range []string{"", "wrong", right + strings.Repeat("\x00"+right, 6)} {
				d.rounds.Store(0)
				require.ErrorIs(t, d.try("192.0.2.1", name, password), ErrWrong)
				require.EqualValues(t, 1<<6, d.rounds.Load(), name)
			}
		}
	})
}

func TestAThrottledStrangerLearnsNothingAndLocksNobodyElseOut(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		require.NoError(t, d.try("192.0.2.1", "desk-2a", right))
		d.rounds.Store(0)
		atOnce(200, func(int) { assert.Error(t, d.try("192.0.2.66", "desk-2a", "guess")) })
		_ = d.try("192.0.2.66", "desk-2a", "guess") // The wait may have earned one more.
		require.LessOrEqual(t, d.rounds.Load(), int64(clientFailures+1)<<6)
		require.ErrorIs(t, d.try("192.0.2.66", "desk-2a", right), ErrThrottled)
		require.NoError(t, d.try("192.0.2.1", "desk-2a", right))
		require.NoError(t, d.try("192.0.2.2", "desk-2a", right))
		require.NoError(t, d.try("192.0.2.66", "desk-2b", right))
		time.Sleep(RetryAfter)
		require.NoError(t, d.try("192.0.2.66", "desk-2a", right))
	})
}

func TestBehindAProxyThatHidesAddressesWhoeverHasSignedInStaysIn(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		const proxy = "10.0.0.1"
		cookies, err := d.visit(proxy, "admin", "admin's")
		require.NoError(t, err)
		others, err := d.visit(proxy, "desk-2a", right)
		require.NoError(t, err)
		attack := func() {
			for range clientFailures {
				require.ErrorIs(t, d.try(proxy, "admin", "guess"), ErrWrong)
			}
			for i := range addressFailures {
				err = d.try(proxy, fmt.Sprint("name-", i), "guess")
			}
			require.ErrorIs(t, err, ErrThrottled)
		}
		attack()
		began := time.Now()
		for range 5 {
			require.ErrorIs(t, d.try(proxy, "admin", "guess"), ErrThrottled)
		}
		require.NoError(t, d.try(proxy, "admin", "admin's"), "a script, which keeps no cookie")
		require.GreaterOrEqual(t, time.Since(began), 5*throttledPause)

		d.restart(t)
		attack()
		require.ErrorIs(t, d.try(proxy, "admin", "admin's", others...), ErrThrottled)
		require.NoError(t, d.try(proxy, "admin", "admin's", cookies...), "a browser, on a replica that has never seen it")
		require.NoError(t, d.try(proxy, "desk-2a", right, others...))
		for range clientFailures {
			require.ErrorIs(t, d.try(proxy, "admin", "guess", cookies...), ErrWrong)
		}
		require.ErrorIs(t, d.try(proxy, "admin", "guess", cookies...), ErrThrottled)
	})
}

func TestManyAddressesTogetherAreBoundedInGuessesAndMemory(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		cookies, err := d.visit("192.0.2.1", "desk-2a", right)
		require.NoError(t, err)
		d.rounds.Store(0)
		began := time.Now()
		atOnce(maxClients/2+500, func(i int) {
			if i == 500 {
				assert.NoError(t, d.try("192.0.2.1", "desk-2a", right, cookies...))
			}
			assert.Error(t, d.try(fmt.Sprintf("198.18.%d.%d", i>>8, i&255), "desk-2a", "guess"))
		})
		require.LessOrEqual(t, d.rounds.Load()>>6, int64(time.Since(began)/failurePause)+1)
		require.Len(t, d.clients.clients, maxClients)
	})
}

func TestOnlyAProxyInsideIsBelievedAboutTheAddress(t *testing.T) {
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"127.0.0.1:1", "203.0.113.9, 198.51.100.1:77, 10.0.0.2", "198.51.100.1"},
		{"[::ffff:10.0.0.1]:1", "198.51.100.1, unknown", "10.0.0.1"},
		{"@", "2001:db8::1:2", "2001:db8::/64"},
		{"10.0.0.1:1", "", "10.0.0.1"},
	} {
		require.Equal(t, c.want, address(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}))
	}
}
