package gatewaytest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

// patience bounds what should be instant, loosely enough for a loaded machine.
const patience = time.Minute

// Every number and text holds one of these, so that an error can be searched for them.
const (
	numberMark = "20255501"
	textMark   = "Marzipan"
)

// trial is one subtest.
type trial struct {
	*testing.T
	Harness
	ctx     context.Context
	started time.Time
}

func newTrial(t *testing.T, harness Harness) *trial {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return &trial{T: t, Harness: harness, ctx: ctx, started: time.Now()}
}

// message returns the nth of 100 messages, each for its own recipient. The text
// has what a form, a query and JSON must each escape.
func message(n int) gateway.Message {
	return gateway.Message{
		Key:      gateway.Key(fmt.Sprintf("shipped-%d", n)),
		To:       fmt.Sprintf("+1%s%02d", numberMark, n),
		Text:     fmt.Sprintf("%s & \"crème\" <%d> +100%% shipped 📦\nhttps://shop.example/?a=1&b=2", textMark, n),
		ValidFor: time.Hour,
	}
}

func (t *trial) keyed() bool { return t.Gateway.Contract().KeyLifetime > 0 }

func (t *trial) query(m gateway.Message) gateway.Query {
	return gateway.Query{
		Key: m.Key, To: m.To, Text: m.Text, FirstPost: t.started, LastPost: time.Now(),
		Owned: func(context.Context, []string) ([]string, error) { return nil, nil },
	}
}

// send makes a first attempt that must succeed.
func (t *trial) send(m gateway.Message) gateway.Receipt {
	t.Helper()
	receipt, err := t.Gateway.SendOnce(t.ctx, m, nil)
	require.NoError(t, err)
	require.NotEmpty(t, receipt.MessageID)
	return receipt
}

// spoil makes a first attempt that meets the fault, and must fail with that class after one post.
func (t *trial) spoil(m gateway.Message, fault Fault, class gateway.Class) gateway.Error {
	t.Helper()
	// This leaves a pooled connection, on which Go's transport is apt to post again by itself.
	_, err := t.Gateway.Probe(t.ctx)
	require.NoError(t, err)

	before := t.Posts()
	t.FailNextPost(fault)
	_, err = t.Gateway.SendOnce(t.ctx, m, nil)
	require.Equal(t, before+1, t.Posts(), "one call must make one post")
	return t.requireClass(err, class)
}

// repeat makes a later attempt, by when the message has less time left.
func (t *trial) repeat(m gateway.Message, repost bool) (gateway.Receipt, error) {
	m.ValidFor -= time.Minute
	return t.Gateway.SendOnce(t.ctx, m, &gateway.Doubt{Query: t.query(m), Repost: repost})
}

func (t *trial) requireClass(err error, class gateway.Class) gateway.Error {
	t.Helper()
	failure := t.requireFailure(err)
	require.Equal(t, class, failure.Class, failure.Detail)
	require.Equal(t, class != gateway.Rejected, t.Gateway.ShouldRetry(err), "ShouldRetry of class %s", class)
	return failure
}

// requireFailure checks that err is classified, explains itself and holds nothing personal.
func (t *trial) requireFailure(err error) gateway.Error {
	t.Helper()
	var failure *gateway.Error
	require.ErrorAs(t, err, &failure)
	require.NotEmpty(t, failure.Detail)
	for _, words := range []string{err.Error(), failure.Detail, failure.Code} {
		require.NotContains(t, words, numberMark, "an error must hold no phone number")
		require.NotContains(t, words, textMark, "an error must hold no text")
	}
	return *failure
}

func (t *trial) requireOneText(m gateway.Message) {
	t.Helper()
	require.Equal(t, []string{m.Text}, t.Texts(m.To))
}
