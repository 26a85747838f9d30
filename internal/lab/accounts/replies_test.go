//go:build integration

package accounts

import (
	"cmp"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// replyPatience is how far back each of the reconciler's reads of replies is sure to go. It covers a person's typing too.
const replyPatience = 5 * time.Minute

func (a account) needPerson() {
	if a.sim == nil && variable("REPLIES") != "true" {
		a.t.Skipf("someone must answer from the phone; set %sREPLIES=true, and run with -v", prefix)
	}
}

// reply has the phone answer our last text, and returns that answer once the log lists it.
func (a account) reply(words string) gateway.Reply {
	a.t.Helper()
	lister, ok := a.Gateway.(gateway.ReplyLister)
	require.True(a.t, ok)
	asked := time.Now()
	read := func() []gateway.Reply {
		replies, _, err := lister.ReplyPage(a.request(), asked.Add(-time.Minute), "")
		require.NoError(a.t, err)
		return replies
	}
	earlier := read()
	if a.sim == nil {
		a.t.Logf("NOW answer the last text with: %s", words)
	} else {
		_, err := a.sim.Reply(simulator.Inbound{From: a.to, Body: words})
		require.NoError(a.t, err)
	}
	for ; ; a.pause() {
		for _, reply := range read() {
			isNew := !slices.ContainsFunc(earlier, func(r gateway.Reply) bool { return r.MessageID == reply.MessageID })
			if isNew && slices.Contains(a.Contract().Forms(a.to), reply.From) && strings.EqualFold(strings.TrimSpace(reply.Text), words) {
				a.t.Logf("%s was listed within %s of its arrival", words, time.Since(reply.ReceivedAt).Round(time.Second))
				return reply
			}
		}
		require.Less(a.t, time.Since(asked), replyPatience, "the log lists no %s from the phone", words)
	}
}

// outcome posts a message, and returns how it ended.
func (a account) outcome(message gateway.Message) (state notice.State, optedOut bool) {
	a.t.Helper()
	at := time.Now()
	receipt, err := a.SendOnce(a.request(), message, nil)
	if failure := gateway.Classify(err); failure != nil {
		require.Equal(a.t, gateway.Rejected, failure.Class, failure.Detail)
		return notice.NotSent, failure.OptedOut
	}
	// A messaging service takes the post, and fails the message afterwards.
	p := posted{message, receipt.MessageID, at}
	a.awaitListed(p)
	receipt = a.awaitReceipt(p, allowedLag, func(r gateway.Receipt) bool { return r.State != notice.Accepted })
	return receipt.State, receipt.OptedOut
}

func TestAccountObeysStopAndStart(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, a account) {
		a.needPerson()
		a.post(newMessage(a.to, ". Answer as the test tells you."))

		stop := a.reply("STOP")
		state, optedOut := a.outcome(newMessage(a.to, ". This must not arrive."))
		// The test goes on, so that it leaves the phone unblocked.
		assert.True(t, optedOut, "a text after STOP ended %s, and not as an opt-out", state)

		start := a.reply("START")
		require.False(t, start.ReceivedAt.Before(stop.ReceivedAt), "the log's times would put the START first")
		state, _ = a.outcome(newMessage(a.to, ". START worked."))
		require.Contains(t, []notice.State{notice.Accepted, notice.Delivered}, state, "the gateway still refuses the phone")
	})
}

func TestAccountOnTwilioSignsItsCallbacksAndReplies(t *testing.T) {
	a, config := twilioAccount(t)
	a.needPerson()
	address := "127.0.0.1:0"
	if a.sim == nil {
		if config.PublicURL, address = variable("PUBLIC_URL"), cmp.Or(variable("ADDR"), "127.0.0.1:8089"); config.PublicURL == "" {
			t.Skipf("set %sPUBLIC_URL to an address that leads to %s", prefix, address)
		}
	}
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	config.PublicURL = cmp.Or(config.PublicURL, "http://"+listener.Addr().String())
	client, err := twilio.New(config)
	require.NoError(t, err)
	a.Gateway = client

	message := newMessage(a.to, ". Answer as the test tells you.")
	receipts, replies := make(chan gateway.Receipt, 100), make(chan gateway.Reply, 100)
	mux := http.NewServeMux()
	mux.HandleFunc(client.CallbackPath(), func(_ http.ResponseWriter, r *http.Request) {
		if key, receipt, err := client.ReadCallback(r); err != nil {
			t.Logf("a callback was refused: %v", err)
		} else if key == message.Key {
			receipts <- receipt
		}
	})
	mux.HandleFunc(client.ReplyPath(), func(w http.ResponseWriter, r *http.Request) {
		if reply, err := client.ReadReply(r); err != nil {
			t.Logf("a reply was refused: %v", err)
		} else if slices.Contains(a.Contract().Forms(a.to), reply.From) {
			replies <- reply
		}
		client.AcknowledgeReply(w)
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	defer server.Close()

	p := a.post(message)
	require.Equal(t, p.id, receive(t, receipts, "status callback").MessageID)

	// Signs that a form must escape are where two ways of signing would differ.
	listed := a.reply("a+b & c")
	pushed := receive(t, replies, "reply")
	require.Equal(t, listed.MessageID, pushed.MessageID, "one reply would be stored twice")
	require.Equal(t, listed.Text, pushed.Text)
	require.True(t, a.Contract().Sender.Receives(pushed), "the webhook names another sender: %v", pushed.To)
}

func receive[T any](t *testing.T, from <-chan T, what string) (received T) {
	t.Helper()
	select {
	case received = <-from:
	case <-time.After(allowedLag):
		require.FailNow(t, "no "+what+" came with a signature that we accept")
	}
	return received
}
