//go:build integration

package accounts

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
	"github.com/sendonce/sendonce/notice"
)

const (
	// prefix keeps these variables apart from the service's, so that a shell which holds those sends nothing.
	prefix = "ACCOUNT_TEST_"
	// allowedLag is the head start that a control gives a message. A log that is never later than this keeps the order that absent needs.
	allowedLag     = time.Minute
	simulatedPhone = "+12025550142"
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(prefix + name)) }

// live reports whether the shop has set those variables. Setting only some of them is an error.
func live(t *testing.T, names ...string) bool {
	var missing []string
	for _, name := range names {
		if variable(name) == "" {
			missing = append(missing, prefix+name)
		}
	}
	if len(missing) == len(names) {
		t.Logf("SIMULATED, because %s%s is not set", prefix, names[0])
		return false
	}
	require.Empty(t, missing, "these are needed too")
	t.Log("LIVE")
	return true
}

// account is a gateway, and a phone that it may text.
type account struct {
	gateway.Gateway
	t  *testing.T
	to string
	// sim is nil on a live account.
	sim *simulator.Simulator
}

// simulate starts a simulator that is as awkward as the assumptions allow.
func simulate(t *testing.T) (*simulator.Simulator, string) {
	sim, url := simtest.Start(t, simulator.Options{PriceDelay: 500 * time.Millisecond})
	sim.SetListLag(300 * time.Millisecond)
	sim.SetQueuedPlace(simulator.QueuedLast)
	sim.SetRewriteNumbers(true)
	sim.SetSmartEncoding(true)
	sim.InjectHistory(2500, time.Minute, simulator.Message{Body: "Old", CreatedAt: time.Now().Add(-time.Hour)})
	return sim, url
}

func phone(t *testing.T, name, typed string) string {
	number, err := notice.ParsePhone(typed, "")
	require.NoError(t, err, "%s%s must be a phone that you own", prefix, name)
	return number
}

func twilioAccount(t *testing.T) (account, twilio.Config) {
	a := account{t: t, to: simulatedPhone}
	config := twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From}
	if live(t, "TWILIO_SID", "TWILIO_TOKEN", "TWILIO_FROM") {
		a.to = phone(t, "TO", variable("TO"))
		config = twilio.Config{AccountSID: variable("TWILIO_SID"), AuthToken: variable("TWILIO_TOKEN"), From: variable("TWILIO_FROM"), BaseURL: variable("TWILIO_URL")}
		if strings.HasPrefix(config.From, "MG") && len(config.From) == len(simulator.MessagingServiceSID) {
			config.From, config.MessagingServiceSID = "", config.From
		}
	} else {
		a.sim, config.BaseURL = simulate(t)
	}
	var err error
	a.Gateway, err = twilio.New(config)
	require.NoError(t, err)
	return a, config
}

func birdAccount(t *testing.T) (account, bird.Config) {
	a := account{t: t, to: simulatedPhone}
	config := bird.Config{APIKey: simulator.BirdKey, From: simulator.BirdFrom}
	if live(t, "BIRD_KEY", "BIRD_FROM") {
		a.to = phone(t, "TO", variable("TO"))
		config = bird.Config{APIKey: variable("BIRD_KEY"), From: variable("BIRD_FROM")}
	} else {
		a.sim, config.BaseURL = simulate(t)
	}
	var err error
	a.Gateway, err = bird.New(config)
	require.NoError(t, err)
	return a, config
}

func onBothAccounts(t *testing.T, test func(t *testing.T, a account)) {
	t.Run("twilio", func(t *testing.T) {
		a, _ := twilioAccount(t)
		test(t, a)
	})
	t.Run("bird", func(t *testing.T) {
		a, _ := birdAccount(t)
		test(t, a)
	})
}

// newMessage has a key and a text that no earlier run has used.
func newMessage(to, ending string) gateway.Message {
	word := rand.Text()[:8]
	return gateway.Message{Key: gateway.Key("account-test-" + word), To: to, Text: "sendonce test " + word + ending}
}

// posted is a message that the gateway has taken.
type posted struct {
	gateway.Message
	id string
	at time.Time
}

func (a account) post(message gateway.Message) posted {
	a.t.Helper()
	at := time.Now()
	receipt, err := a.SendOnce(a.request(), message, nil)
	require.NoError(a.t, err)
	return posted{message, receipt.MessageID, at}
}

// request bounds one call.
func (a account) request() context.Context {
	ctx, cancel := context.WithTimeout(a.t.Context(), time.Minute)
	a.t.Cleanup(cancel)
	return ctx
}

// pause spares a live account's rate limit.
func (a account) pause() {
	if a.sim == nil {
		time.Sleep(time.Second)
	} else {
		time.Sleep(50 * time.Millisecond)
	}
}

// awaitListed looks the message up as if its reply had been lost, and fails unless that finds it within allowedLag.
func (a account) awaitListed(p posted) {
	a.t.Helper()
	a.awaitListedWithin(p, allowedLag)
}

func (a account) awaitListedWithin(p posted, lag time.Duration) {
	a.t.Helper()
	query := gateway.Query{Key: p.Key, To: p.To, Text: p.Text, FirstPost: p.at, LastPost: p.at, Sender: a.Contract().Sender}
	for ; ; a.pause() {
		asked := time.Since(p.at)
		receipt, err := a.Lookup(a.request(), query)
		if err == nil {
			require.Equal(a.t, p.id, receipt.MessageID, "the lookup matched another message")
			a.t.Logf("%s was listed within %s", p.id, time.Since(p.at).Round(100*time.Millisecond))
			return
		}
		if !errors.Is(err, gateway.ErrInconclusive) {
			require.ErrorIs(a.t, err, gateway.ErrNotFound)
		}
		require.Less(a.t, asked, lag, "a lookup still does not find %s: %v", p.id, err)
	}
}
